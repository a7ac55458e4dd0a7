import { Svix, Webhook } from 'svix';
import { expect } from 'vitest';
import { answerAsSvix, SVIX_TOKEN, svixId } from '@/bench/svix-server';
import { patientFetch } from '@/cli/import/patient-fetch';
import { readSvix } from '@/cli/import/read-svix';
import { svixApi } from '@/cli/import/svix-api';
import { OPERATOR_KEY } from '@/test/support/context';
import { test } from '@/test/support/world';
import { launchImport, secretOf, serve, stored } from './fixture';

const SCHEMAS = '{"1":{"type":"object","examples":[{"id":9007199254740993}]}}';
const SCRIPT = 'function handler(webhook) { webhook.payload = { room: webhook.env.room }; return webhook; }';

const endpoint = (n: number, url: string, fields = {}) => ({
  id: svixId('ep', n),
  url,
  key: secretOf(`s${n}`),
  ...fields,
});
const application = (n: number, endpoints, fields = {}) => ({
  id: svixId('app', n),
  name: `Shop ${n}`,
  endpoints,
  ...fields,
});

const importSvix = (world, svix, flags = [], env = {}) =>
  launchImport(world, ['svix', '--from', svix.origin, '--environment', 'sandbox', ...flags], env);

test('an account moves whole, and its receivers and publishers go on as they were', async ({ world }) => {
  const receiver = await serve();
  const at = (path) => `${receiver.origin}/${path}`;
  const endpoints = [
    endpoint(1, at('pos'), {
      ...{ uid: 'pos', description: 'Till', eventTypes: ['order.created'], channels: ['north'] },
      ...{ throttleRate: 7, metadata: { floor: '2' }, headers: { 'X-Tenant': 's3cret' } },
    }),
    endpoint(2, at('chat'), { transformation: { code: SCRIPT, enabled: true, variables: { room: 's3cret' } } }),
    endpoint(3, at('off'), { disabled: true }),
    endpoint(4, at('erp'), { uid: 'erp', headers: { Authorization: 'Bearer s3cret' } }),
    endpoint(5, at('bank'), { uid: 'bank', key: `whpk_${Buffer.alloc(32).toString('base64')}` }),
    endpoint(6, at('pos'), { eventTypes: ['order.old'] }),
  ];
  const lale = application(1, endpoints, { uid: 'lale', metadata: { plan: 'gold' }, rateLimit: 30 });
  const eventTypes = [
    { name: 'order.created', description: 'Placed', schemas: SCHEMAS, groupName: 'Orders' },
    { name: 'order.old', archived: true, deprecated: true },
    { name: 'order.secret', featureFlags: ['beta'] },
  ];
  const svix = await serve(answerAsSvix({ applications: [lale, application(2, [])], eventTypes }));

  const { code, stdout, stderr } = await importSvix(world, svix).ended;
  expect(stdout.split('\n'), stderr).toEqual([
    'Notes:',
    expect.stringMatching(/^ {2}Event type order.secret: Left out of the catalog/),
    'Left to set. These are imported paused, so resume each afterwards:',
    expect.stringMatching(/^ {2}Endpoint bank of lale: Svix withholds its Ed25519 key/),
    '  Endpoint erp of lale: Set the header Authorization.',
    'Imported 2 applications, 6 endpoints and 2 event types.',
    'With a new secret, which its receiver does not know yet: 1 endpoint.',
    '',
  ]);
  expect(code).toBe(0);
  expect(stdout + stderr + JSON.stringify(await stored(world))).not.toMatch(/s3cret|whsec_|testsk_/);

  const sdk = new Svix(OPERATOR_KEY, { serverUrl: world.url });
  expect(await world.succeed('GET', '/app/lale')).toMatchObject({
    id: lale.id,
    metadata: { plan: 'gold' },
    throttleRate: 30,
    policy: 'svix',
  });
  expect((await world.succeed('GET', '/app/lale/endpoint?order=ascending')).data).toMatchObject([
    {
      uid: 'pos',
      description: 'Till',
      eventTypes: ['order.created'],
      channels: ['north'],
      throttleRate: 7,
      metadata: { floor: '2' },
    },
    { uid: svixId('ep', 2), scripted: true, paused: false },
    { disabled: true },
    { paused: true },
    { paused: true, signing: 'ed25519' },
    { eventTypes: ['order.old'] },
  ]);
  expect(await sdk.endpoint.get(lale.id, svixId('ep', 1))).toMatchObject({ uid: 'pos' });
  expect((await world.api('GET', `/app/${svixId('app', 2)}/endpoint/${svixId('ep', 1)}`)).status).toBe(404);
  const types = await world.api('GET', '/event-type?include_archived=true&with_content=true');
  expect(types.body.data).toMatchObject([{ groupName: 'Orders' }, { archived: true, deprecated: true, schemas: null }]);
  expect(types.text).toContain(SCHEMAS);

  await sdk.message.create(lale.id, { eventType: 'order.created', payload: { id: 42 }, channels: ['north'] });
  await world.settle();
  const [chat, pos, ...others] = receiver.requests.toSorted((a, b) => a.path.localeCompare(b.path));
  expect(others).toEqual([]);
  expect([pos.body, pos.headers['x-tenant'], chat.body]).toEqual(['{"id":42}', 's3cret', '{"room":"s3cret"}']);
  for (const [{ body, headers }, { key }] of [
    [pos, endpoints[0]],
    [chat, endpoints[1]],
  ])
    for (const prefix of ['svix-', 'webhook-'])
      new Webhook(key).verify(
        body,
        Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith(prefix))),
      );

  await world.succeed('PATCH', '/app/lale/endpoint/erp', {
    headers: { authorization: 'Bearer s3cret' },
    paused: false,
  });
  await world.succeed('PATCH', '/app/lale/endpoint/pos', { uid: 'till' });
  await world.succeed('POST', '/app/lale/endpoint/till/secret/rotate', {});
  await world.succeed('PATCH', '/event-type/order.created', { description: 'Edited' });
  await world.settle();
  expect(receiver.requests.at(-1)).toMatchObject({ path: '/erp', body: '{"id":42}' });
  const before = await stored(world);
  const again = (await importSvix(world, svix).ended).stdout;
  expect(again).toContain('Imported 0 applications, 0 endpoints and 0 event types.');
  expect(again).toContain('Endpoint pos of lale: Left as it is in Teslim, where these differ: secret.');
  expect(again).not.toContain('Authorization');
  expect(await stored(world)).toEqual(before);
});

test('what Teslim would refuse is named, and nothing is written', async ({ world }) => {
  await world.succeed('POST', '/import/application', {
    application: { id: svixId('app', 9), uid: 'gul', name: 'Gül' },
    endpoints: [],
  });
  const url = 'https://pos.example.com/';
  const endpoints = [
    endpoint(1, url, { uid: 'a', headers: { Host: 's3cret' } }),
    endpoint(2, url, { uid: 'b', transformation: { code: 'function other() {}', enabled: true } }),
    endpoint(3, url),
  ];
  const applications = [application(1, endpoints, { uid: 'lale' }), application(2, [], { uid: 'gul' })];
  const eventTypes = [{ name: 'a' }, { name: 'b', schemas: '{"1":{"properties":{"id":{"type":"word"}}}}' }];
  const svix = await serve(answerAsSvix({ applications, eventTypes }));
  const before = await stored(world);
  const [run, wrongToken] = await Promise.all([
    importSvix(world, svix, ['--json']).ended,
    importSvix(world, svix, [], { SVIX_AUTH_TOKEN: 's3cret' }).ended,
  ]);
  expect(run.code).toBe(1);
  expect(JSON.parse(run.stdout).problems).toEqual([
    { where: 'Application gul', text: 'Another application has the uid "gul".' },
    { where: 'Endpoint a of lale', text: expect.stringMatching(/^headers.Host: /) },
    { where: 'Endpoint b of lale', text: expect.stringMatching(/^transformation.code: .*handler/) },
    { where: 'Event type b', text: expect.stringMatching(/^schemas\.1\.properties\.id\.type: /) },
  ]);
  expect(wrongToken.stderr).toMatch(/answered 401 .* SVIX_AUTH_TOKEN must be/);
  expect(run.stdout + run.stderr + wrongToken.stderr).not.toContain('s3cret');
  expect(await stored(world)).toEqual(before);
});

test('an import that is killed goes on when it is run again, through 429s from both sides', async ({ world }) => {
  const applications = [1, 2, 3].map((n) => application(n, [endpoint(n, 'https://pos.example.com/')]));
  const TOO_MANY = { status: 429, headers: { 'retry-after': '0.01' } };
  const svix = await serve([TOO_MANY, answerAsSvix({ applications }, { transformations: false })]);
  let [writes, mostWrites] = [0, 1];
  const proxy = await serve([
    TOO_MANY,
    async ({ path, body }) => {
      if (!JSON.parse(body).dryRun && ++writes > mostWrites) return 'hang';
      const { status, text } = await world.api('POST', path.replace('/api/v1', ''), body);
      return { status, body: text };
    },
  ]);
  const count = () => world.ctx.db.prisma.endpoint.count();
  const first = importSvix(world, svix, [], { TESLIM_URL: proxy.origin });
  await expect.poll(count).toBe(1);
  await first.stop('SIGKILL');

  mostWrites = Infinity;
  const { stdout } = await importSvix(world, svix, [], { TESLIM_URL: proxy.origin }).ended;
  expect(stdout).toContain('Imported 2 applications, 2 endpoints');
  expect(await count()).toBe(3);
});

test('every page is read, and the mock is one that Svix’s own SDK can read', async () => {
  const many = Array.from({ length: 251 }, (_, n) => n);
  const eventTypes = many.map((n) => ({ name: `type.${String(n).padStart(3, '0')}` }));
  const applications = many.map((n) => application(n, n === 250 ? [endpoint(n, 'https://pos.example.com/')] : []));
  const svix = await serve(answerAsSvix({ applications, eventTypes }));
  const source = await readSvix(svixApi(svix.origin, SVIX_TOKEN, fetch), () => {});
  expect(source.eventTypes.map(({ name }) => name)).toEqual(eventTypes.map(({ name }) => name));
  expect(source.applications.map(({ fields }) => fields.id)).toEqual(applications.map(({ id }) => id));
  expect(source.applications[250].endpoints).toMatchObject([{ fields: { secret: secretOf('s250') } }]);

  const sdk = new Svix(SVIX_TOKEN, { serverUrl: svix.origin });
  const { data, done } = await sdk.application.list();
  expect([data.length, data[0].id, done]).toEqual([50, svixId('app', 250), false]);
  expect(await sdk.endpoint.getSecret(data[0].id, svixId('ep', 250))).toEqual({ key: secretOf('s250') });
});

test.for([
  [{ status: 200, body: '<html>s3cret</html>' }, /did not answer GET \S+ as Svix does\.$/],
  [{ status: 200, body: { data: [], iterator: 'a', done: false } }, /gives no next one/],
  [{ status: 302, headers: { location: '/elsewhere' } }, /answered 302/],
  [404, /must be the address of Svix's API/],
])('a server that is not Svix is named as such (%#)', async ([answer, cause]) => {
  const { origin } = await serve(answer);
  await expect(readSvix(svixApi(origin, SVIX_TOKEN, fetch), () => {})).rejects.toThrow(cause);
});

test('a 429 is waited out for as long as it asks, or longer each time, and not for ever', async () => {
  const waits = [];
  const time = { now: () => waits.reduce((sum, ms) => sum + ms, 0), sleep: async (ms) => void waits.push(ms) };
  const send = patientFetch('Svix', () => {}, time);
  const server = await serve([429, 429, { status: 429, headers: { 'retry-after': '90' } }, 200, 429]);
  expect((await send(server.url, {})).status).toBe(200);
  expect(waits).toEqual([1000, 2000, 90_000]);
  await expect(send(server.url, {})).rejects.toThrow('Svix answers 429, and for longer than 15 minutes');
});
