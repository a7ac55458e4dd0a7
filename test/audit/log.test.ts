import fc from 'fast-check';
import { expect } from 'vitest';
import { eraseAddress } from '@/lib/audit/erase-address';
import { adoptAuditRetention } from '@/lib/audit/retention';
import { putAddresses, takeAddresses } from '@/policy/audit';
import { DAY_MS } from '@/policy/time';
import { make } from '@/test/access/calls';
import { run } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { runRetention } from '@/worker/tasks/upkeep';
import { readTables } from './routes';

async function entries(world, query = '', as?, under = '') {
  const { status, body, text } = await world.api('GET', `${under}/audit?${query}`, undefined, as);
  expect(status, text).toBe(200);
  return body.data;
}

const actions = async (...asked) => (await entries(...asked)).map(({ action }) => action);

const download = (world, path: string, token = OPERATOR_KEY) =>
  fetch(`${world.url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });

test('an entry says who changed what from where, and of a secret only that it changed', async ({ world }) => {
  const { id, appId, path, url } = await world.endpoint({ uid: 'till', headers: { 'x-old': 'first-value' } });
  const member = await addPerson(world, 'developer', { app: { id: appId } });
  const edit = (body) => world.api('PATCH', `/app/${appId}/endpoint/till`, body, member.as);
  const withPassword = (password: string) => url.replace('//', `//bob:${password}@`);
  const secret = `whsec_${btoa('a'.repeat(24))}`;
  await edit({
    description: 'Till',
    paused: true,
    secret,
    url: withPassword('one'),
    headers: { 'x-old': null, 'x-new': 'second-value' },
  });
  await edit({ url: withPassword('two') });
  await edit({ url: withPassword('two'), paused: true, description: 'Till' });
  expect((await edit({ description: 'Refused', url: 'not a url' })).status).toBe(422);
  expect((await edit({ description: 'Refused', policy: 'muditapos' })).status).toBe(403);

  const [second, first, ...rest] = await entries(world, 'action=endpoint.updated');
  expect(rest).toEqual([]);
  expect(second.changes).toEqual({ url: { changed: true } });
  expect(first).toEqual({
    id: expect.stringMatching(/^aud_/),
    at: new Date(world.clock.now()).toISOString(),
    actor: { kind: 'user', id: member.id, name: member.email, sessionId: expect.stringMatching(/^ses_/) },
    ip: '127.0.0.1',
    action: 'endpoint.updated',
    appId,
    appName: 'Lale Lokantası',
    targetId: id,
    changes: {
      description: { from: '', to: 'Till' },
      paused: { from: false, to: true },
      secret: { changed: true },
      url: { from: new URL(url).href, to: new URL(url.replace('//', '//***@')).href },
      'headers.x-old': { to: null },
      'headers.x-new': { changed: true },
    },
  });

  // The history is a view of the same, and a page of it may end anywhere.
  const whole = (await world.succeed('GET', `${path}/history`)).data;
  expect(whole.map(({ action }) => action)).toEqual(['edited', 'paused', 'headers-changed', 'edited', 'created']);
  let page = { iterator: '', done: false, data: [] };
  for (const entry of whole) {
    page = await world.succeed('GET', `${path}/history?limit=1&iterator=${page.iterator}`);
    expect(page).toMatchObject({ data: [entry], done: entry === whole.at(-1) });
  }
  for (const entry of whole.toReversed().slice(1)) {
    page = await world.succeed('GET', `${path}/history?limit=1&iterator=${page.prevIterator}`);
    expect(page.data).toEqual([entry]);
  }
  expect((await readTables(world)).history_entry).not.toContain('edited');
});

test("of a header's value, an OAuth secret and a script's variable, the log says that each changed", async ({
  world,
}) => {
  const { path, url } = await world.endpoint();
  for (const value of ['first-value', 'second-value', 'second-value']) {
    await world.succeed('PATCH', `${path}/headers`, { headers: { 'x-tenant': value } });
    await world.succeed('PUT', `${path}/oauth`, { tokenUrl: url, clientId: 'till', clientSecret: value });
    await world.succeed('PATCH', `${path}/transformation`, { variables: { token: value } });
  }
  const latest = await entries(world, 'action=endpoint');
  expect(latest).toHaveLength(8);
  expect(latest.slice(0, 3).map(({ changes }) => changes)).toEqual([
    { variables: { changed: true } },
    { clientSecret: { changed: true } },
    { 'headers.x-tenant': { changed: true } },
  ]);
  expect(Object.values(await readTables(world)).join()).not.toMatch(/(first|second)-value/);
});

test('a PUT that creates says so, and a call that finds all as it asks leaves no entry', async ({ world }) => {
  const application = { name: 'Lale', uid: 'lale' };
  for (let time = 0; time < 2; time++) {
    await world.succeed('PUT', '/app/lale', application);
    await make(world, '/app?get_if_exists=true', application);
    await world.succeed('PUT', '/app/lale/endpoint/till', { url: 'https://example.com/' });
    await world.succeed('PUT', '/event-type/order.paid', { description: 'Paid' });
    await make(world, '/app/gul/msg', {
      eventType: 'order.paid',
      payload: {},
      application: { name: 'Gül', uid: 'gul' },
    });
  }
  await Promise.all(
    [1, 2, 3].map(() =>
      make(
        world,
        '/auth/app-portal-access/ay',
        { application: { name: 'Ay', uid: 'ay' } },
        { headers: { 'idempotency-key': 'one' } },
      ),
    ),
  );
  expect(await actions(world, 'order=ascending')).toEqual([
    ...['application.created', 'endpoint.created', 'event-type.created'],
    ...['application.created', 'application.created', 'portal-link.created'],
  ]);
});

test('each field filters', async ({ world }) => {
  const { id, appId, path } = await world.endpoint({ app: await world.app({ uid: 'lale' }) });
  await world.jump('1h');
  const middle = new Date(world.clock.now()).toISOString();
  const member = await addPerson(world, 'developer', { app: { id: appId }, email: 'ayse@example.com' });
  const { token } = await make(world, `/auth/app-portal-access/${appId}`, { sessionId: 'can@example.com' });
  await world.api('GET', `${path}/secret`, undefined, { token });
  world.ctx.settings.trustProxy = () => true;
  await world.api(
    'PATCH',
    path,
    { description: 'Till' },
    { ...member.as, headers: { ...member.as.headers, 'x-forwarded-for': '2001:db8::1' } },
  );
  await world.app();

  const [updated, read] = [['endpoint.updated'], ['endpoint.secret.read']];
  for (const [query, expected] of Object.entries({
    'actor_kind=visitor': read,
    [`actor_id=${member.id}`]: updated,
    'actor_name=+AYSE@example.com': updated,
    'actor_name=can@example.com': [],
    'actor_name=Portal link': read,
    'session_id=can@example.com': read,
    'ip=2001:DB8:0::1': updated,
    'action=Endpoint.Secret': [...read, ...read],
    'action=endpoint.sec': [],
    'changed=description': updated,
    [`target_id=${id}&after=${middle}`]: [...updated, ...read],
    [`app_id=lale&before=${middle}`]: [...read, 'endpoint.created', 'application.created'],
    'app_id=nobody': [],
  })) {
    expect.soft(await actions(world, query), query).toEqual(expected);
  }
  for (const query of ['ip=localhost', 'action=%25', 'after=yesterday', 'format=xml'])
    expect((await world.api('GET', `/audit?${query}`)).status, query).toBe(422);
});

test("a developer sees their application's entries, and not who an operator was", async ({ world }) => {
  const { appId, path, url } = await world.endpoint();
  const [app, under] = [{ id: appId }, `/app/${appId}`];
  await world.endpoint();
  const [operator, developer, reader] = [
    await addPerson(world, 'operator'),
    await addPerson(world, 'developer', { app }),
    await addPerson(world, 'read-only', { app }),
  ];
  const guest = await make(world, `/auth/app-portal-access/${appId}`, {}, operator.as);
  const { token } = await make(world, `${under}/token`, { name: 'Reader', readOnly: true }, operator.as);
  await world.api('PATCH', under, { contactEmails: ['ops@example.com'] }, operator.as);
  await world.api('PATCH', path, { url: `${url}/hidden-path` }, developer.as);

  const common = [
    'endpoint.updated',
    'application.updated',
    'endpoint.secret.read',
    'endpoint.created',
    'application.created',
  ];
  const seen = await entries(world, '', developer.as, under);
  expect(seen.map(({ action }) => action)).toEqual(common.toSpliced(2, 0, 'token.created'));
  expect(seen[0]).toMatchObject({ actor: { name: developer.email }, ip: '127.0.0.1' });
  for (const { actor, ip } of seen.slice(1))
    expect([actor, ip]).toEqual([{ kind: 'operator', id: null, name: null, sessionId: null }, null]);
  for (const query of [`actor_name=${operator.email}`, `actor_id=${operator.id}`, 'actor_kind=key'])
    expect(await actions(world, query, developer.as, under), query).toEqual([]);
  expect(await actions(world, 'ip=127.0.0.1', developer.as, under)).toEqual(['endpoint.updated']);
  expect((await world.api('GET', '/audit', undefined, developer.as)).status).toBe(403);

  for (const as of [reader.as, { token: guest.token }]) {
    expect(await actions(world, '', as, under)).toEqual(common);
    expect((await entries(world, '', as, under))[0]).toMatchObject({ ip: null, actor: { sessionId: null } });
    expect(await actions(world, 'ip=127.0.0.1', as, under)).toEqual([]);
  }
  expect(await actions(world, `actor_name=${developer.email}`, { token: guest.token }, under)).toEqual([]);
  for (const query of ['', '?format=csv', '?format=jsonl']) {
    const read = async (bearer: string) => (await download(world, `${under}/audit${query}`, bearer)).text();
    expect(await read(guest.token)).toContain('hidden-path');
    expect(await read(guest.token)).not.toContain('@');
    expect(await read(token)).toContain(developer.email);
    expect(await read(token)).not.toContain('hidden-path');
  }
});

test("an export has every match, and users' text stays text in a spreadsheet", async ({ world }) => {
  const app = await world.app({ name: '=HYPERLINK("x")' });
  const { token } = await make(world, '/key', { name: '@SUM(1,2) Çağrı' });
  await world.api('PATCH', `/app/${app.id}`, { uid: 'lale' }, { token });
  const [{ id, at, actor }] = await entries(world);
  const csv = await download(world, '/audit?format=csv&action=application.updated');
  expect(csv.headers.get('content-disposition')).toBe('attachment; filename="teslim-audit.csv"');
  expect(
    Buffer.from(await csv.arrayBuffer())
      .toString()
      .split('\r\n'),
  ).toEqual([
    '\ufeff"id","at","actor.kind","actor.id","actor.name","actor.sessionId","ip","action","appId","appName","targetId","changes"',
    `"${id}","${at}","key","${actor.id}","'@SUM(1,2) Çağrı",,"127.0.0.1","application.updated","${app.id}","'=HYPERLINK(""x"")","${app.id}","{""uid"":{""from"":null,""to"":""lale""}}"`,
    '',
  ]);

  await world.ctx.db.sql(
    `insert into teslim.audit_entry (id, at, actor_kind, by_operator, action, changes, readers)
     select $1 || lpad(n::text, 4, '0'), now(), 'command', true, 'installation.rekeyed', '{}', 'operators' from generate_series(1, 600) n`,
    [id],
  );
  const lines = (await (await download(world, '/audit?format=jsonl&limit=1')).text()).trimEnd().split('\n');
  expect(new Set(lines).size).toBe(603);
  expect(lines.slice(0, 250).map((line) => JSON.parse(line))).toEqual(await entries(world, 'limit=250'));
  expect((await (await download(world, '/audit?format=csv')).text()).trimEnd().split('\r\n')).toHaveLength(604);

  // A page that cannot be read must not pass for the end.
  await world.ctx.db.sql(`update teslim.audit_entry set changes = '1' where id = $1`, [id]);
  world.ctx.log.level = 'silent';
  await expect(download(world, '/audit?format=jsonl').then((answer) => answer.text())).rejects.toThrow();
});

test('the log outlives what it describes, until its own retention ends', async ({ world }) => {
  const { appId, path } = await world.endpoint();
  const member = await addPerson(world, 'developer', { app: { id: appId } });
  await world.api('DELETE', path, undefined, member.as);
  await world.succeed('DELETE', `/user/${member.id}`);
  await world.succeed('DELETE', `/app/${appId}`);
  await world.settle();
  await world.stopWorkers();
  expect(await world.ctx.db.prisma.application.count()).toBe(0);
  await world.jump('399d');
  await runRetention(world.ctx);
  expect(await entries(world, `app_id=${appId}&limit=2`)).toMatchObject([
    { action: 'application.deleted', appName: null, changes: { name: { from: 'Lale Lokantası' } } },
    { action: 'endpoint.deleted', actor: { name: member.email } },
  ]);
  await world.jump('2d');
  await runRetention(world.ctx);
  expect(await readTables(world)).toMatchObject({ audit_entry: null, audit_address: null });
});

test('a process lengthens the retention, and only the command shortens it, which stays on record', async ({
  world,
}) => {
  await world.stopWorkers();
  const start = (days?: number) =>
    adoptAuditRetention({ ...world.ctx, settings: { auditRetentionMs: days && days * DAY_MS } });
  await start(500);
  await start();
  await expect(start(400)).rejects.toThrow('TESLIM_AUDIT_RETENTION is 400d, and this installation keeps 500d');
  await world.app();
  await world.jump('10d');
  const set = (dryRun: boolean) => make(world, '/admin/audit-retention', { retention: '7d', dryRun });
  expect(await set(true)).toEqual({ retention: '7d', previous: '500d', deletes: { entries: 1, exact: true } });
  await runRetention(world.ctx);
  expect(await actions(world)).toEqual(['application.created']);
  await set(false);
  await world.jump('10d');
  await runRetention(world.ctx);
  expect(await entries(world)).toMatchObject([{ changes: { retention: { from: '500d', to: '7d' } } }]);
});

test('an erased address is in no row of the log, and no entry is edited for it', async ({ world }) => {
  const email = 'ayse+shop@example.com';
  const { appId, path, url } = await world.endpoint();
  const member = await addPerson(world, 'developer', { app: { id: appId }, email });
  await world.api(
    'PATCH',
    path,
    { description: 'Ask Ayse+shop@Example.com.', url: `${url}?to=${encodeURIComponent(email)}` },
    member.as,
  );
  await world.succeed('PATCH', `/app/${appId}`, { contactEmails: [email, 'can@example.com'] });
  await make(world, `/auth/app-portal-access/${appId}`, { sessionId: email });
  await eraseAddress(world.ctx.db.sql, email);
  expect(await entries(world, `actor_name=${encodeURIComponent(email)}`)).toHaveLength(1);

  await world.succeed('DELETE', `/user/${member.id}`);
  const before = await readTables(world);
  await eraseAddress(world.ctx.db.sql, ` ${email.toUpperCase()} `);
  const after = await readTables(world);
  expect(after.audit_entry).toBe(before.audit_entry);
  expect(after.audit_entry + after.audit_address).not.toMatch(/ayse/i);
  expect(await entries(world, 'limit=4')).toMatchObject([
    { action: 'user.deleted', targetId: member.id, changes: { email: { from: '[erased]' } } },
    { changes: { sessionId: { to: '[erased]' } } },
    { changes: { contactEmails: { to: ['[erased]', 'can@example.com'] } } },
    { actor: { id: member.id, name: '[erased]' }, changes: { description: { to: 'Ask [erased].' } } },
  ]);
});

test("a deleted account's address is erased from endpoints' histories and from the tokens that it made", async ({
  world,
}) => {
  const { appId, path } = await world.endpoint();
  const member = await addPerson(world, 'developer', { app: { id: appId }, email: 'ayse@example.com' });
  await world.api('PATCH', path, { paused: true }, member.as);
  const { body: token } = await world.api('POST', `/app/${appId}/token`, { name: 'Till' }, member.as);
  const holding = async () =>
    Object.entries(await readTables(world)).flatMap(([name, rows]) => (rows?.includes('ayse@') ? name : []));
  await eraseAddress(world.ctx.db.sql, 'ayse@example.com');
  await world.succeed('DELETE', `/user/${member.id}?keep=${token.id}`);
  expect((await holding()).sort()).toEqual(['audit_address', 'history_entry', 'token']);

  await eraseAddress(world.ctx.db.sql, 'Ayse@example.com');
  expect(await holding()).toEqual([]);
  expect((await world.succeed('GET', `/app/${appId}/token`)).data).toMatchObject([{ createdBy: '[erased]' }]);
});

test('a secret that is removed has only `changed`', async ({ world }) => {
  const { path, url } = await world.endpoint();
  await world.succeed('PUT', `${path}/oauth`, { tokenUrl: url, clientId: 'till', clientSecret: 'hunter2' });
  await world.succeed('DELETE', `${path}/oauth`);
  expect((await entries(world, 'limit=1'))[0].changes.clientSecret).toEqual({ changed: true });
});

test('any text comes back from an entry as it went in', () => {
  const piece = fc.constantFrom(
    'a@b.co',
    'Ç.ş@örnek.tr',
    '{@0}',
    '{@',
    '1}',
    '@',
    '%40',
    '"',
    '\\',
    '\n',
    ' ',
    '$&',
    'x',
  );
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const holds = fc.property(fc.dictionary(text, fc.array(text)), (value) => {
    const { rest, addresses } = takeAddresses(value);
    expect(JSON.stringify(rest)).not.toContain('a@b.co');
    expect(putAddresses(rest, (place) => addresses[place])).toEqual(value);
  });
  fc.assert(holds, { seed: 13 });
});

test('the command makes narrow keys and read-only operators, and leaves entries', async ({ world }) => {
  const app = await world.app({ uid: 'lale' });
  const env = { DATABASE_URL: world.databaseUrl, TESLIM_SECRET: world.ctx.settings.secret };
  const admin = (...args) => run(['admin', ...args], { env });
  const { stdout, stderr } = await admin('create-key', 'Orders', '--scopes', 'Publish, read', '--app', 'lale');
  expect((await world.api('GET', '/me', undefined, { token: stdout.trim() })).body.scopes, stderr).toEqual([
    'publish',
    'read',
  ]);
  expect((await admin('create-operator', 'audit@example.com', '--read-only')).stdout).toContain(
    'is a read-only operator',
  );
  expect((await admin('set-audit-retention', '800d')).stdout).toContain('in place of 400d, is set');
  expect((await admin('create-key', '--scopes', 'write')).stderr).toContain('one or more of publish, portal-access');
  expect(await entries(world, 'actor_kind=command')).toMatchObject([
    { action: 'audit-retention.updated', ip: null },
    { action: 'operator.created', changes: { email: { to: 'audit@example.com' }, readOnly: { to: true } } },
    { action: 'key.created', changes: { scopes: { to: ['publish', 'read'] }, appId: { to: app.id } } },
  ]);
});

test('an address is erased from a URL whatever is encoded before it or in it, and no other is', async ({ world }) => {
  const { path, url } = await world.endpoint();
  const query = (a, b, c, d) =>
    `${url}?a=to%3D${a}%26x&b=to%253D${b}&c=%22${c}%22&d=%E2%80%9C${d}&e=to%3Dm.ayse%40example.com`;
  await world.succeed('PATCH', path, {
    url: query('ayse%40example.com', 'ayse%2540example.com', 'Ayse@example.com', 'ay%C5%9Fe%2Bshop%40example.com'),
  });
  for (const address of ['ayse@example.com', 'ayşe+shop@example.com']) await eraseAddress(world.ctx.db.sql, address);
  expect((await entries(world, 'limit=1'))[0].changes.url.to).toBe(query(...Array(4).fill('[erased]')));
});

test('`changed=headers` finds a change to any header', async ({ world }) => {
  const { path } = await world.endpoint();
  for (const headers of [{ 'x-a': '1' }, { 'x-b': '2' }, { 'x-a': null }])
    await world.succeed('PATCH', `${path}/headers`, { headers });
  await world.succeed('PATCH', path, { description: 'headers.x-a' });
  const found = async (name) =>
    (await entries(world, `changed=${name}`)).flatMap(({ changes }) => Object.keys(changes));
  expect(await found('headers')).toEqual(['headers.x-a', 'headers.x-b', 'headers.x-a']);
  expect(await found('headers.x-b')).toEqual(['headers.x-b']);
  expect(await found('head')).toEqual([]);
});
