import { expect } from 'vitest';
import { createMonitoring } from '@/api/monitoring';
import { KEY_SCOPES } from '@/policy/access';
import { make } from '@/test/access/calls';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { TEXTS } from '@/text/portal';
import { CALLS, UNTOLD } from './calls';
import { furnishAll, leaked, pathOf, readTables, routesOf } from './routes';

// These lists are the only exceptions. A new route is in none of them, so it is audited and closed until someone adds it.
const UNAUDITED = [
  'POST /app/{app_id}/msg',
  'POST /msg/batch',
  'POST /app/{app_id}/hook/{name}/call',
  'POST /import/application',
  'POST /auth/link',
  'POST /auth/sign-up/request',
  'POST /auth/reset/request',
];

/** They send a request, which no transaction can take back, and their entry follows it. */
const SENDS = /\/(test|check|send-example)$/;

const REACH = {
  publish: ['POST /app/{app_id}/msg', 'POST /msg/batch', 'POST /app/{app_id}/hook/{name}/call'],
  'portal-access': [
    'POST /auth/app-portal-access/{app_id}',
    'GET /auth/app/{app_id}/portal-link',
    'DELETE /auth/app/{app_id}/portal-link/{portal_link_id}',
    'POST /auth/app/{app_id}/expire-all',
  ],
  metrics: [],
};

const FOR_ANY_USER = ['GET /me/account', 'PUT /me/password', 'POST /auth/logout', 'POST /auth/invitation/accept'];

const lastEntryId = async (world) => (await world.succeed('GET', '/audit?limit=1')).data[0].id;

const entriesAfter = async (world, id: string) =>
  (await world.succeed('GET', `/audit?order=ascending&iterator=next_${id}`)).data;

const call = (world, route, own, as) =>
  world.api(route.method, pathOf(route, own), route.method === 'GET' ? undefined : {}, as);

test('every route declares its audit action or its scopes, and none edits the log', async ({ world }) => {
  const routes = await routesOf(world);
  const names = (chosen) =>
    routes
      .filter(chosen)
      .map(({ name }) => name)
      .sort();
  expect(names(({ method, action }) => method !== 'GET' && !action)).toEqual(UNAUDITED.toSorted());
  expect(names(({ excuse }) => excuse)).toEqual(UNAUDITED.toSorted());
  expect(
    names(({ method, access, action, scopes }) => method === 'GET' && access !== 'public' && !action && !scopes),
  ).toEqual([]);
  expect(names(({ method, scopes }) => method !== 'GET' && scopes?.includes('read'))).toEqual([]);
  expect(names(({ method, path }) => method !== 'GET' && /\/audit(\/|$)/.test(path))).toEqual([]);
  expect(names(({ action }) => action)).toEqual(expect.arrayContaining(Object.keys(CALLS)));

  for (const { things, deeds } of Object.values(TEXTS).map(({ audit }) => audit)) {
    const worded = (words: string[]) => words.slice(0, -1).join('_') in things && words.at(-1) in deeds;
    expect(names(({ action }) => action && !worded(action.split('.')))).toEqual([]);
  }
});

test(
  'every audited route leaves one entry, which commits with its change and holds no secret',
  { timeout: 180_000 },
  async ({ world }) => {
    const own = await furnishAll(world);
    await world.stopWorkers();
    const { sql } = world.ctx.db;
    const readData = async () => ({ ...(await readTables(world)), rate_window: null });
    const audited = (await routesOf(world)).filter(({ action }) => action);
    const deletes = audited.filter(({ method }) => method === 'DELETE');
    // What is inside something goes before it, and the application last.
    const depth = ({ path }) => (path === '/app/{app_id}' ? 0 : path.split('/').length);
    const ordered = [
      ...audited.filter((route) => !deletes.includes(route)),
      ...deletes.sort((a, b) => depth(b) - depth(a)),
    ];
    world.ctx.log.level = 'silent';

    for (const route of ordered) {
      const { params, query = '', body = {}, as = {} } = (await CALLS[route.name]?.(world, own)) ?? {};
      const options = { ...as, headers: { ...as.headers, 'idempotency-key': route.name } };
      const send = (more = '') =>
        world.api(
          route.method,
          pathOf(route, own, params) + query + more,
          route.method === 'GET' ? undefined : body,
          options,
        );
      const before = await lastEntryId(world);

      expect.soft((await send(`${query ? '&' : '?'}unknown=1`)).status, route.name).toBe(422);
      if (!SENDS.test(route.path)) {
        const data = await readData();
        await sql('alter table teslim.audit_entry add constraint shut check (false) not valid');
        const { status, text } = await send();
        await sql('alter table teslim.audit_entry drop constraint shut');
        expect.soft(status, `${route.name} without its entry: ${text}`).toBe(500);
        const after = await readData();
        expect
          .soft(
            Object.keys(data).filter((table) => data[table] !== after[table]),
            `${route.name} changed`,
          )
          .toEqual([]);
      }

      const { status, text } = await send();
      expect.soft(status, `${route.name}: ${text}`).toBeLessThan(300);
      if (route.method === 'POST') await send();
      const entries = await entriesAfter(world, before);
      expect
        .soft(
          entries.map(({ action }) => action),
          route.name,
        )
        .toEqual([route.action]);
      for (const { actor, appId, targetId, ip } of entries) {
        expect.soft([actor.id, ip], route.name).toEqual([expect.any(String), '127.0.0.1']);
        if (route.path.includes('{app_id}')) expect.soft(appId, route.name).toBe(own.app.id);
        if (route.action.endsWith('.created') || route.path.endsWith('}'))
          expect.soft(targetId, route.name).toEqual(expect.any(String));
      }
    }

    const { audit_entry: entries, audit_address: addresses } = await readTables(world);
    expect(leaked(entries + addresses, [...own.secrets, ...UNTOLD, 'whsec_', 'tsl_'])).toEqual([]);
  },
);

test('a read that leaves no entry reveals no secret, and traffic leaves none', async ({ world }) => {
  const own = await furnishAll(world);
  const before = await lastEntryId(world);
  for (const route of await routesOf(world)) {
    if (route.method !== 'GET' || (route.action && !route.scopes)) continue;
    expect.soft(leaked((await call(world, route, own, {})).text, own.secrets), route.name).toEqual([]);
  }
  const message = { eventType: 'order.created', payload: {} };
  await make(world, `${own.path}/msg`, message);
  await make(world, '/msg/batch', { messages: [{ ...message, appId: own.app.id }] });
  await make(world, `${own.path}/hook/approve/call`, { payload: {} });
  await make(world, '/auth/link', { token: new URL(own.invitationUrl).hash.slice(1) });
  await make(world, `${own.endpoints.healthy.path}/preview`, message);
  await make(world, '/retraction', { q: 'wrong', dryRun: true });
  await make(world, '/admin/retention', { retention: '1d', dryRun: true });
  await world.settle();
  expect(await entriesAfter(world, before)).toEqual([]);
});

test('each scope reaches only its own routes, and a read-only operator what `read` does', async ({ world }) => {
  const own = await furnishAll(world);
  const routes = (await routesOf(world)).filter(({ access }) => access !== 'public');
  const reads = routes
    .filter(({ method, scopes }) => method === 'GET' && scopes?.includes('read'))
    .map(({ name }) => name);
  const auditor = await addPerson(world, 'operator');
  await world.succeed('PATCH', `/user/${auditor.id}`, { readOnly: true });
  const callers = [
    { who: 'read-only operator', as: auditor.as, open: [...reads, ...FOR_ANY_USER], reason: 'read-only' },
  ];
  for (const scope of KEY_SCOPES) {
    const { token } = await make(world, '/key', { name: scope, scopes: [scope] });
    callers.push({
      who: scope,
      as: { token },
      open: scope === 'read' ? reads : [...REACH[scope], 'GET /me'],
      reason: 'out-of-scope',
    });
    const metrics = await createMonitoring(world.ctx).request('/metrics', {
      headers: { authorization: `Bearer ${token}` },
    });
    expect.soft(metrics.status, scope).toBe(scope === 'metrics' ? 200 : 403);
  }

  for (const { who, as, open, reason } of callers) {
    for (const route of routes) {
      if (route.name === 'POST /auth/logout' && open.includes(route.name)) continue;
      const { status, body, text } = await call(world, route, own, as);
      const label = `${who}, ${route.name}: ${text.slice(0, 200)}`;
      if (!open.includes(route.name)) expect.soft([status, body?.reason], label).toEqual([403, reason]);
      else expect.soft(route.method === 'GET' ? [200] : [200, 204, 422], label).toContain(status);
      expect.soft(leaked(text, [...own.secrets, ...own.addresses]), label).toEqual([]);
    }
  }
});

test('a key for one application reaches nothing of another, and nothing that lets anyone in', async ({ world }) => {
  const theirs = await furnishAll(world);
  const app = await world.app();
  const { token } = await make(world, '/key', { name: 'Own', appId: app.id });
  for (const route of await routesOf(world)) {
    if (route.access === 'public' || route.name === 'POST /msg/batch') continue;
    const { status, text } = await call(world, route, theirs, { token });
    if (route.access !== 'signed-in') expect.soft([403, 404], `${route.name}: ${text}`).toContain(status);
    if (status < 300) expect.soft(leaked(text, theirs.marks), route.name).toEqual([]);
    if (
      !['operator', 'app-operator', 'app-grant'].includes(route.access) ||
      Object.values(REACH).flat().includes(route.name)
    )
      continue;
    const inOwn = await call(world, route, { ...theirs, ids: { ...theirs.ids, app_id: app.id } }, { token });
    expect.soft(inOwn.status, route.name).toBe(403);
  }
});
