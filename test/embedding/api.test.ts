import { expect } from 'vitest';
import { ROUTE_GROUPS } from '@/api/app';
import { LOGO_BYTES } from '@/policy/branding';
import { SECTIONS } from '@/policy/sections';
import { ANONYMOUS, make, statusOf, withMail } from '@/test/access/calls';
import { furnish } from '@/test/access/furnish';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { portalLink, svgLogo } from './fixture';

const SITE = 'https://app.example.com';
const NONE = { name: null, logo: null, color: null, returnUrl: null, hidden: [] };

test('the branding is stored tidily, refused by field, and taken off by an empty PUT', async ({ world }) => {
  const read = async () => (await world.api('GET', '/branding', undefined, ANONYMOUS)).body;
  expect(await read()).toEqual(NONE);
  const mislabelled = svgLogo().replace('image/svg+xml', 'text/html');
  const given = { name: ' Acme ', logo: mislabelled, color: 'F0A', returnUrl: SITE, hidden: ['Lab', 'hooks', 'lab'] };
  const stored = { name: 'Acme', logo: svgLogo(), color: '#ff00aa', returnUrl: SITE, hidden: ['hooks', 'lab'] };
  expect(await world.succeed('PUT', '/branding', given)).toEqual(stored);

  for (const [field, value, reason] of [
    ['logo', `${SITE}/logo.png`, 'not-logo'],
    ['logo', `data:image/png;base64,${btoa('<html><p>Hello')}`, 'not-logo'],
    ['logo', svgLogo('<script>alert(1)</script>'), 'logo-has-script'],
    ['logo', svgLogo('<rect onload = "alert(1)"/>'), 'logo-has-script'],
    ['logo', svgLogo(' '.repeat(LOGO_BYTES)), 'logo-too-large'],
    ['color', 'red; background: none', 'not-color'],
    ['returnUrl', 'javascript:alert(1)', 'not-return-url'],
    ['name', 'Acme\nBcc: x', 'not-one-line'],
    ['hidden', ['endpoints'], 'not-one-of'],
  ] as const) {
    const [mistake] = (await world.api('PUT', '/branding', { [field]: value })).body.detail;
    expect([mistake.loc[1], mistake.reason]).toEqual([field, reason]);
  }
  expect(await read()).toEqual(stored);
  const [entry] = (await world.succeed('GET', '/audit?action=branding')).data;
  expect(entry.changes).toMatchObject({ name: { to: 'Acme' }, logo: { changed: true } });
  await world.succeed('PUT', '/branding', {});
  expect(await read()).toEqual(NONE);
});

test('a hidden section is closed on each of its routes, to everyone but operators', async ({ world }) => {
  const own = await furnish(world, 'own');
  const values = { ...own.ids, name: own.policy, event_type_name: 'order.created' };
  const routes = Object.values(ROUTE_GROUPS).flat();
  const link = await portalLink(world, own.app);
  async function closedTo(caller) {
    const closed = [];
    for (const { path } of routes.filter(({ method }) => method === 'get')) {
      const filled = path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 'unknown');
      const { body } = await world.api('GET', filled, undefined, caller);
      if (body?.reason === 'section-hidden') closed.push(path.replace('/app/{app_id}', ''));
    }
    return closed.sort();
  }
  const actions = async () =>
    (await world.api('GET', `${own.path}/audit`, undefined, own.member.as)).body.data.map(({ action }) => action);

  expect(await actions()).toEqual(expect.arrayContaining(['alert-channel.created', 'token.created']));
  await world.succeed('PUT', '/branding', { hidden: ['alerts', 'policy'] });
  expect(await closedTo({ token: link.token })).toEqual([
    '/alert-channel',
    '/alert-channel/{channel_id}',
    '/endpoint/{endpoint_id}/trace',
    '/policy',
    '/policy/{name}',
  ]);
  expect((await actions()).filter((action) => /^(alert|token)/.test(action))).toEqual(['token.created']);
  expect(await statusOf(world, 'POST', `${own.path}/alert-channel`, { token: own.token }, {})).toBe(403);
  expect(await statusOf(world, 'PATCH', own.path, own.member.as, { contactEmails: ['a@example.com'] })).toBe(403);
  expect(await statusOf(world, 'PATCH', own.path, own.member.as, { name: 'Renamed' })).toBe(200);

  await world.succeed('PUT', '/branding', { hidden: SECTIONS });
  expect(await closedTo(own.member.as)).toEqual(
    expect.arrayContaining(['/audit', '/event-type', '/hook', '/hook-decision', '/invitation', '/member', '/token']),
  );
  expect(await statusOf(world, 'PATCH', own.path, own.member.as, { name: 'Again' })).toBe(403);
  for (const list of ['endpoint', 'delivery', 'overview'])
    expect(await statusOf(world, 'GET', `${own.path}/${list}`, { token: link.token })).toBe(200);
  expect(await closedTo({})).toEqual([]);
});

test("only a named origin may call, and only with an application's or a link's token", async ({ world }) => {
  const app = await world.app();
  const link = await portalLink(world, app);
  const own = await make(world, `/app/${app.id}/token`, { name: 'Page' });
  const heldKey = await make(world, '/key', { name: 'Held', appId: app.id });
  const member = await addPerson(world, 'developer', { app });
  const allowed = ({ status, headers }) => [status, headers.get('access-control-allow-origin')];
  const call = async (caller, origin = SITE, path = `/app/${app.id}`) =>
    allowed(await world.api('GET', path, undefined, { ...caller, headers: { ...caller.headers, origin } }));
  const preflight = async (origin) =>
    allowed(await fetch(`${world.url}/api/v1/app/${app.id}`, { method: 'OPTIONS', headers: { origin } }));

  expect([await preflight(SITE), await call({ token: link.token })]).toEqual([
    [404, null],
    [200, null],
  ]);
  world.ctx.settings.embedOrigins = [SITE];
  expect(await preflight(SITE)).toEqual([204, SITE]);
  for (const { token } of [link, own]) expect(await call({ token })).toEqual([200, SITE]);
  expect(await call({ token: 'ended' })).toEqual([401, SITE]);
  expect(await call({ token: link.token }, SITE, '/app/another')).toEqual([404, SITE]);
  for (const caller of [{ token: link.token }, ANONYMOUS])
    expect(await call(caller, SITE, '/branding')).toEqual([200, SITE]);
  for (const caller of [{}, { token: heldKey.token }]) expect(await call(caller)).toEqual([403, SITE]);
  const { headers } = await world.api('GET', '/me', undefined, {
    ...member.as,
    headers: { ...member.as.headers, origin: SITE },
  });
  expect(headers.has('access-control-allow-credentials')).toBe(false);
  for (const other of ['http://app.example.com', `${SITE}.example.org`, 'null']) {
    expect(await preflight(other)).toEqual([404, null]);
    expect(await call({ token: link.token }, other)).toEqual([200, null]);
  }
});

test('a portal link is a token only while origins are named and its visit lasts, and no other link is', async ({
  world,
}) => {
  const app = await world.app();
  const [first, second] = [await portalLink(world, app, { expiry: 3600 }), await portalLink(world, app)];
  const me = (token) => statusOf(world, 'GET', '/me', { token });
  expect(await me(first.framed)).toBe(401);
  world.ctx.settings.embedOrigins = [SITE];
  const invitation = await make(world, `/app/${app.id}/invitation`, { email: 'new@example.com' });
  expect([await me(first.framed), await me(first.framed), await me(invitation.url.split('#')[1])]).toEqual([
    200, 200, 401,
  ]);
  await world.jump('61m');
  expect([await me(first.framed), await me(second.framed)]).toEqual([401, 200]);
  await world.succeed('POST', `/auth/app/${app.id}/expire-all`, {});
  expect(await me(second.framed)).toBe(401);
});

test("a link's userName is the actor in the audit log and the history", async ({ world }) => {
  const { path, appId } = await world.endpoint();
  const { token } = await portalLink(world, { id: appId }, { userName: ' Ayşe Yılmaz ' });
  await world.api('PATCH', path, { description: 'Till' }, { token });
  const [entry] = (await world.succeed('GET', '/audit?action=endpoint.updated')).data;
  expect(entry.actor).toMatchObject({ kind: 'visitor', name: 'Ayşe Yılmaz' });
  expect((await world.succeed('GET', `${path}/history`)).data.map(({ actor }) => actor)).toContain('Ayşe Yılmaz');
  for (const userName of ['teslim command', 'TESLIM_API_KEY'])
    expect(await statusOf(world, 'POST', `/auth/app-portal-access/${appId}`, {}, { userName })).toBe(422);
  await portalLink(world, { id: appId }, { userName: '' });
  const { data } = await world.succeed('GET', `/auth/app/${appId}/portal-link`);
  expect(data.map(({ userName }) => userName)).toEqual([null, 'Ayşe Yılmaz']);
});

test("mails and alerts carry the brand's name", async ({ world }) => {
  const smtp = await withMail(world);
  await world.succeed('PUT', '/branding', { name: "O'Hara {Pay}" });
  await make(world, '/invitation', { email: 'new@example.com' });
  const path = `/app/${(await world.app()).id}/alert-channel`;
  const channel = await make(world, path, { kind: 'email', address: 'dev@example.com', language: 'tr' });
  await make(world, `${path}/${channel.id}/test`);
  expect(smtp.mails[0].subject).toBe("You are invited to O'Hara {Pay}");
  expect(smtp.mails.at(-1).text).toContain("O'Hara {Pay} uyarıları");
  expect(smtp.mails.map(({ subject, text }) => subject + text).join()).not.toMatch(/teslim/i);
});

test('the header prefix is on every request, is reserved, and leaves past attempts as they were', async ({ world }) => {
  const endpoint = await world.endpoint({ headers: { 'Acme-Attempt': 'saved before', 'acme-token': 's3cret' } });
  const app = `/app/${endpoint.appId}`;
  await world.publish('order.created');
  await world.settle();
  world.ctx.settings.headerPrefix = 'Acme';
  await world.publish('order.created');
  await world.settle();
  await make(world, `${endpoint.path}/test`, {});
  await make(world, `${endpoint.path}/check`, {});
  const code = 'function handler(webhook) { webhook.headers = { shaped: 1 }; return webhook; }';
  await world.succeed('PATCH', `${endpoint.path}/transformation`, { code, enabled: true });
  await make(world, `${endpoint.path}/test`, {});

  const [, delivered, ...tests] = endpoint.requests;
  const own = { 'user-agent': 'Acme', 'acme-event-type': 'order.created', 'acme-attempt': '1' };
  expect(delivered.headers).toMatchObject({ ...own, 'acme-delivery-id': expect.stringMatching(/^dlv_/) });
  expect(tests.at(-1).headers.shaped).toBe('1');
  for (const { headers } of tests) expect(headers).toMatchObject({ 'user-agent': 'Acme', 'acme-test': 'true' });
  expect(JSON.stringify([delivered, ...tests].map(({ headers, body }) => [headers, body]))).not.toMatch(/teslim/i);

  const { token } = await portalLink(world, { id: endpoint.appId }, { readOnly: true });
  async function shownOf({ headers }) {
    const path = `${app}/delivery/${headers['acme-delivery-id'] ?? headers['teslim-delivery-id']}`;
    const [attempt] = (await world.succeed('GET', path)).attempts;
    return (await world.api('GET', `${path}/attempt/${attempt.id}/request`, undefined, { token })).body.headers;
  }
  expect(await shownOf(delivered)).toMatchObject({ ...own, 'acme-token': '***' });
  expect(await shownOf(endpoint.requests[0])).toMatchObject({ 'user-agent': 'Teslim', 'teslim-attempt': '1' });

  const setHeader = (name) => statusOf(world, 'PUT', `${endpoint.path}/headers`, {}, { headers: { [name]: 'x' } });
  expect([await setHeader('ACME-Test'), await setHeader('acme-signature')]).toEqual([422, 204]);
});
