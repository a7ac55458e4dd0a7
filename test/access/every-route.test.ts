import fc from 'fast-check';
import { expect } from 'vitest';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, withMail } from './calls';
import { furnish } from './furnish';

// These lists are the only exceptions. A new route is in none of them, so it has to refuse until someone adds it.
const PUBLIC = [
  'GET /health',
  'GET /health/ping',
  'GET /ready',
  'GET /openapi.json',
  'GET /contract/{name}',
  'GET /branding',
  'GET /catalog/event-type',
  'GET /catalog/event-type/{event_type_name}',
  'GET /catalog/openapi.json',
  'GET /auth/options',
  'POST /auth/sign-up',
  'POST /auth/sign-up/request',
  'POST /auth/link',
  'POST /auth/invitation/sign-up',
  'POST /auth/reset/request',
  'POST /auth/reset',
];

/** They name no application, and show each caller only what is theirs or everyone's. */
const FOR_ANY_CALLER = [
  'GET /me',
  'GET /app',
  'GET /overview/application',
  'GET /background-task',
  'GET /delivery',
  'GET /event-type',
  'GET /event-type/{event_type_name}',
  'GET /event-type/export/openapi',
  'GET /policy',
];

/** They act on the caller's own account. */
const FOR_ANY_USER = ['GET /me/account', 'PUT /me/password', 'POST /auth/logout', 'POST /auth/invitation/accept'];

/** The reads inside an application that read-only access is refused. */
const SECRET_READS = [
  'GET /app/{app_id}/endpoint/{endpoint_id}/transformation',
  'GET /app/{app_id}/endpoint/{endpoint_id}/secret',
  'GET /app/{app_id}/token',
  'GET /app/{app_id}/invitation',
  'GET /app/{app_id}/member/{user_id}/made',
];

/** Valid bodies, where an empty one would be refused before any id is looked at. */
const BODIES = {
  'PUT /app/{app_id}/endpoint/{endpoint_id}': { url: 'https://example.com/hook' },
  'PUT /app/{app_id}/endpoint/{endpoint_id}/headers': { headers: {} },
  'PATCH /app/{app_id}/endpoint/{endpoint_id}/headers': { headers: {} },
  'POST /app/{app_id}/endpoint/{endpoint_id}/send-example': { eventType: 'order.created' },
  'POST /app/{app_id}/endpoint/{endpoint_id}/replay-missing': { since: '2026-01-01T00:00:00Z' },
  'POST /app/{app_id}/endpoint/{endpoint_id}/bulk-replay': { since: '2026-01-01T00:00:00Z' },
  'PATCH /app/{app_id}/member/{user_id}': { role: 'read-only' },
  'PUT /me/password': { password: 'a new password' },
  'POST /auth/invitation/accept': { token: 'link_unknown' },
};

async function routesOf(world) {
  const { paths } = (await world.api('GET', '/openapi.json')).body;
  const routes = Object.entries(paths).flatMap(([fullPath, methods]) =>
    Object.entries(methods).map(([method, { parameters = [] }]) => {
      const path = fullPath.replace('/api/v1', '');
      return { method: method.toUpperCase(), path, name: `${method.toUpperCase()} ${path}`, parameters };
    }),
  );
  const listed = [...PUBLIC, ...FOR_ANY_CALLER, ...FOR_ANY_USER, ...SECRET_READS, ...Object.keys(BODIES)];
  expect(routes.map(({ name }) => name)).toEqual(expect.arrayContaining(listed));
  return routes;
}

function call(world, route, { ids, policy }, caller, query = '') {
  const values = {
    ...ids,
    unstored_id: '1',
    warning_id: '1',
    event_type_name: 'order.created',
    name: route.path.includes('/hook/') ? 'approve' : policy,
  };
  const path = route.path.replace(
    /\{(\w+)\}/g,
    (_, name) => values[name] ?? expect.unreachable(`furnish() lacks a ${name}`),
  );
  return world.api(route.method, path + query, route.method === 'GET' ? undefined : (BODIES[route.name] ?? {}), caller);
}

const leaked = (text: string, words: string[]) => words.filter((word) => text.includes(word));

/** Expects a refusal of every route outside `open`, and nothing of the application in any answer. */
async function expectShutOut(world, theirs, caller, open: string[]) {
  for (const route of await routesOf(world)) {
    if (PUBLIC.includes(route.name) || (open.includes(route.name) && route.method !== 'GET')) continue;
    const { status, text } = await call(world, route, theirs, caller);
    expect.soft(open.includes(route.name) ? [200] : [403, 404], `${route.name}: ${text}`).toContain(status);
    if (status === 200) expect.soft(leaked(text, [...theirs.marks, theirs.policy]), route.name).toEqual([]);
  }
}

test('without a token, only the public routes answer', async ({ world }) => {
  const theirs = await furnish(world, 'theirs');
  for (const route of await routesOf(world)) {
    for (const caller of [ANONYMOUS, { token: 'tsl_op_unknown' }]) {
      const { status } = await call(world, route, theirs, caller);
      expect.soft(status === 401, `${route.name}: ${status}`).toBe(!PUBLIC.includes(route.name));
    }
  }
});

test("another application's token, and a removed member's cookie, reach nothing", async ({ world }) => {
  const theirs = await furnish(world, 'theirs');
  const { token } = await make(world, `/app/${(await world.app()).id}/token`, { name: 'Outsider' });
  await expectShutOut(world, theirs, { token }, FOR_ANY_CALLER);

  const removed = await addPerson(world, 'developer', { app: theirs.app });
  expect((await world.api('GET', theirs.path, undefined, removed.as)).status).toBe(200);
  await world.api('DELETE', `${theirs.path}/member/${removed.id}`);
  await expectShutOut(world, theirs, removed.as, [...FOR_ANY_CALLER, ...FOR_ANY_USER]);
});

test('a read-only token changes nothing and sees no secret', async ({ world }) => {
  const own = await furnish(world, 'own');
  const { token } = await make(world, `${own.path}/token`, { name: 'Reader', readOnly: true });
  for (const route of await routesOf(world)) {
    if (PUBLIC.includes(route.name)) continue;
    const { status, text } = await call(world, route, own, { token });
    const readsOwn = route.path.startsWith('/app/{app_id}') || /^\/(policy|background-task)\/\{\w+\}$/.test(route.path);
    const allowed =
      route.method === 'GET' && (readsOwn || FOR_ANY_CALLER.includes(route.name)) && !SECRET_READS.includes(route.name);
    expect.soft(allowed ? [200] : [403, 404], `${route.name}: ${text}`).toContain(status);
    expect.soft(leaked(text, own.secrets), route.name).toEqual([]);
  }
});

test("another application's ids find nothing inside one's own", async ({ world }) => {
  const [own, theirs] = [await furnish(world, 'own'), await furnish(world, 'theirs')];
  const caller = own.member.as;
  const routes = (await routesOf(world)).filter(({ path }) => path.startsWith('/app/{app_id}'));

  for (const route of routes) {
    for (const [name, id] of Object.entries(theirs.ids)) {
      if (name === 'app_id') continue;
      if (route.path.includes(`{${name}}`)) {
        const { status, text } = await call(world, route, { ...own, ids: { ...own.ids, [name]: id } }, caller);
        // PUT would make an endpoint with that uid, and refuses one that looks like an id.
        expect
          .soft(route.method === 'PUT' ? [404, 422] : [403, 404], `${route.name} with their ${name}: ${text}`)
          .toContain(status);
      }
      if (route.method !== 'GET') continue;
      const takes = (parameter: string) =>
        route.parameters.some((each) => each.in === 'query' && each.name === parameter);
      const queries = [
        takes(name) && `${name}=${id}`,
        takes('q') && `q=${id}`,
        takes('iterator') && `iterator=next_${id}`,
      ];
      for (const query of queries.filter(Boolean)) {
        const { status, body } = await call(world, route, own, caller, `?${query}`);
        expect.soft([200, 404, 422], `${route.name}?${query}`).toContain(status);
        if (status === 200)
          expect.soft(leaked(JSON.stringify(body.data ?? body), theirs.marks), `${route.name}?${query}`).toEqual([]);
      }
    }
  }

  const hook = { endpointId: theirs.ids.endpoint_id, kind: 'gate', failMode: 'open' };
  expect([404, 422]).toContain((await world.api('PUT', `${own.path}/hook/borrowed`, hook, caller)).status);
  const { iterator } = (await world.api('GET', `${theirs.path}/feed?limit=1`)).body;
  const feed = await world.api('GET', `${own.path}/feed?iterator=${iterator}`, undefined, caller);
  expect(leaked(JSON.stringify(feed.body.data ?? []), theirs.marks)).toEqual([]);
});

test('every list gives a page for any iterator, or refuses it by name', async ({ world }) => {
  await world.succeed('PUT', '/catalog/settings', { public: true });
  const own = await furnish(world, 'own');
  const lists = (await routesOf(world)).filter(({ parameters }) => parameters.some(({ name }) => name === 'iterator'));
  expect(lists.length).toBeGreaterThan(15);
  const piece = fc.oneof(
    fc.constantFrom(...Object.values(own.ids), '_', '.', ':', '-1', '1e9', 'NaN', '9'.repeat(19)),
    fc.nat().map(String),
    fc.string({ unit: 'grapheme', maxLength: 4 }),
  );
  const iterator = fc
    .tuple(fc.constantFrom('next_', 'prev_', ''), fc.array(piece, { maxLength: 3 }))
    .map(([way, pieces]) => way + pieces.join(''));
  const holds = fc.asyncProperty(fc.constantFrom(...lists), iterator, async (route, text) => {
    const { status, body } = await call(world, route, own, {}, `?iterator=${encodeURIComponent(text)}`);
    if (status !== 200) expect([status, body.detail[0].loc]).toEqual([422, ['query', 'iterator']]);
  });
  await fc.assert(holds, { seed: 8, numRuns: 400 });
});

test("a guest reads no member's address on any route", async ({ world }) => {
  const own = await furnish(world, 'own');
  const { as, email } = own.member;
  await world.api('PATCH', `${own.path}/endpoint/${own.ids.endpoint_id}`, { description: 'Till' }, as);
  await withMail(world);
  await make(world, `${own.path}/alert-channel`, { kind: 'email', address: email }, as);
  const guest = await make(world, `/auth/app-portal-access/${own.app.id}`, {});
  const reads = (await routesOf(world)).filter(({ method }) => method === 'GET');
  const showingTo = async (caller) => {
    const names = [];
    for (const route of reads) if ((await call(world, route, own, caller)).text.includes(email)) names.push(route.name);
    return names;
  };
  expect(await showingTo(as)).toEqual(
    expect.arrayContaining(
      ['member', 'alert-channel', 'endpoint/{endpoint_id}/history'].map((end) => `GET /app/{app_id}/${end}`),
    ),
  );
  expect(await showingTo({ token: guest.token })).toEqual([]);
});
