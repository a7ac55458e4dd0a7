import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { allAttempts } from '@/test/support/deliveries';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';

const SECRETS = [
  'oldpath7q1z',
  'oldquery8w2x',
  'oldvalue9e3c',
  'newpath4r5v',
  'newquery5t6b',
  'newvalue6y7n',
  'chatpath3u8m',
  'signvalue2i9k',
];
const [OLD, NEW] = [SECRETS.slice(0, 3), SECRETS.slice(3, 6)];

const leaked = (text) => SECRETS.filter((secret) => text.toLowerCase().includes(secret));

const settingsOf = (origin, [path, query, value]) => ({
  url: `${origin}/hook/${path}?key=${query}`,
  headers: { 'X-Shop-Pass': value },
});

/** A receiver that repeats all that it was sent. */
const echo =
  (status) =>
  ({ path, headers, body }) => ({
    status,
    headers: {
      location: `/login?next=${encodeURIComponent(path)}`,
      'x-got': headers['x-shop-pass']?.toUpperCase() ?? '',
    },
    body: `Cannot POST ${path} ${headers['x-shop-pass']} ${body}`,
  });

async function configure(world, endpoint, secrets) {
  const { url, headers } = settingsOf(endpoint.origin, secrets);
  await world.succeed('PATCH', endpoint.path, { url });
  await world.succeed('PUT', `${endpoint.path}/headers`, { headers });
}

/** An application whose endpoint has had two secret URLs and headers, with attempts of every kind under each. */
async function setUp(world) {
  const app = await world.app({ policy: 'iletiniz' });
  const path = `/app/${app.id}`;
  const extraSignature = {
    header: 'X-Sig',
    signed: '{body}',
    value: `key=${SECRETS[7]},v1={signature}`,
    encoding: 'hex',
    secret: 'hush',
  };
  const endpoint = await world.endpoint({ app, extraSignature, answers: echo(404) });
  const watcher = await world.endpoint({ app, filterTypes: ['delivery.*'], answers: echo(200) });
  const highlights = [{ label: 'URL', pointer: '/endpoint/url' }];
  await world.succeed('PUT', '/event-type/delivery.restored', { description: '', highlights });
  await world.succeed('PUT', `${path}/hook/approve`, { endpointId: endpoint.id, kind: 'gate', failMode: 'open' });
  const channel = await make(world, `${path}/alert-channel`, {
    kind: 'slack',
    url: `${endpoint.origin}/${SECRETS[6]}`,
  });
  await make(world, `${path}/alert-channel/${channel.id}/test`);

  for (const secrets of [OLD, NEW]) {
    await configure(world, endpoint, secrets);
    await world.advance('2m');
    await world.publish('order.created');
    await make(world, `${endpoint.path}/test`);
    await make(world, `${path}/hook/approve/call`, { payload: {} });
    await world.settle();
    await world.succeed('PATCH', endpoint.path, { disabled: true });
    await make(world, `${endpoint.path}/activate`);
    await world.advance('2m');
  }
  const recovery = await make(world, `${endpoint.path}/recover`);
  await world.settle();

  const attempts = await allAttempts(world);
  const common = {
    app_id: app.id,
    name: 'approve',
    channel_id: channel.id,
    recovery_id: recovery.id,
    task_id: recovery.id,
  };
  const fillings = attempts.map(({ id, endpointId, delivery }) => ({
    ...common,
    event_type_name: 'delivery.restored',
    endpoint_id: endpointId,
    msg_id: delivery.messageId,
    delivery_id: delivery.id,
    attempt_id: id,
  }));
  expect(new Set(attempts.map(({ delivery }) => delivery.kind))).toEqual(
    new Set(['message', 'notice', 'test', 'hook']),
  );
  return { app, path, endpoint, watcher, fillings };
}

/** Each GET of the OpenAPI document, for each attempt's ids, with all the content that it can give. */
async function everyRead(world, fillings) {
  const { paths } = await world.succeed('GET', '/openapi.json');
  const reads = Object.entries(paths).flatMap(([template, { get }]) => {
    const flags = get?.parameters.filter(({ name }) => name.startsWith('with_')).map(({ name }) => `${name}=true`);
    const pathFor = (ids) => template.replace('/api/v1', '').replace(/\{(\w+)\}/g, (_, name) => ids[name] ?? 'unknown');
    return get ? fillings.map((ids) => `${pathFor(ids)}?${flags.join('&')}`) : [];
  });
  return [...new Set(reads)];
}

async function readerOf(world, appId) {
  const { token } = await make(world, `/app/${appId}/token`, { name: 'Reader', readOnly: true });
  return async (path) => (await world.api('GET', path, undefined, { token })).body;
}

test(
  "no route gives read-only access a URL's path or query, or a header's value",
  { timeout: 120_000 },
  async ({ world }) => {
    const { app, path, fillings } = await setUp(world);
    const reads = await everyRead(world, fillings);
    const seenBy = async (caller) => {
      const found = {};
      for (const read of reads) {
        const secrets = leaked((await world.api('GET', read, undefined, caller)).text);
        if (secrets.length > 0) found[read] = secrets;
      }
      return found;
    };

    const developer = await seenBy((await addPerson(world, 'developer', { app })).as);
    expect(Object.values(developer).flat()).toEqual(expect.arrayContaining([...OLD.slice(0, 2), ...NEW.slice(0, 2)]));
    const { token } = await make(world, `${path}/token`, { name: 'Reader', readOnly: true });
    expect(await seenBy({ token })).toEqual({});
    expect(await seenBy((await addPerson(world, 'read-only', { app })).as)).toEqual({});
  },
);

test('a search does not tell read-only access what the URL in a notice holds', async ({ world }) => {
  const { app, path } = await setUp(world);
  const read = await readerOf(world, app.id);
  for (const query of [`q=${NEW[0]}`, `q=${NEW[0]}&kind=notice`]) {
    expect((await world.succeed('GET', `${path}/delivery?${query}`)).data).toMatchObject([{ kind: 'notice' }]);
    expect((await read(`${path}/delivery?${query}`)).data).toEqual([]);
  }
  expect((await read(`${path}/delivery?q=order`)).data).not.toEqual([]);
  expect((await read(`${path}/delivery?kind=notice`)).data).toHaveLength(2);
});

test("read-only access sees the origin, the headers' names, payloads, and responses that repeat nothing", async ({
  world,
}) => {
  const metadata = { url: 'https://wiki.example/runbook' };
  const endpoint = await world.endpoint({
    metadata,
    answers: { status: 500, body: 'Disk full', headers: { server: 'nginx' } },
  });
  await configure(world, endpoint, NEW);
  await world.advance('2m');
  const payload = { url: 'https://shop.example/orders/7' };
  const message = await world.publish('order.created', payload);
  await world.settle();

  const read = await readerOf(world, endpoint.appId);
  const app = `/app/${endpoint.appId}`;
  expect(await read(endpoint.path)).toMatchObject({ url: endpoint.origin, metadata });
  expect(await read(`${endpoint.path}/headers`)).toEqual({ headers: {}, sensitive: ['X-Shop-Pass'] });
  expect((await read(`${app}/msg/${message.id}`)).payload).toEqual(payload);
  const [{ id }] = (await read(`${app}/delivery`)).data;
  expect((await read(`${app}/delivery/${id}`)).attempts).toMatchObject([
    {
      url: endpoint.origin,
      requestHeaders: { 'content-type': 'application/json', 'webhook-id': message.id },
      responseHeaders: { server: 'nginx' },
      responseBody: 'Disk full',
    },
  ]);
});

test('a response is withheld however it spells what it repeats', async ({ world }) => {
  const endpoint = await world.endpoint({ headers: { 'X-Pin': '42' } });
  await world.succeed('PATCH', endpoint.path, {
    url: `${endpoint.origin.replace('//', '//bob:pw@')}/şifre/Tq9xLm2Kp7`,
  });
  await world.advance('2m');
  const read = await readerOf(world, endpoint.appId);
  const responseTo = async (body) => {
    endpoint.answerWith({ status: 400, body });
    const { deliveryId } = await make(world, `${endpoint.path}/test`);
    return (await read(`/app/${endpoint.appId}/delivery/${deliveryId}`)).attempts[0].responseBody;
  };
  for (const body of [
    '"\\/tq9xlm2kp7"',
    '%2FTq9xLm2Kp7',
    'No route /şifre',
    'Bad pin 42',
    `Basic ${btoa('bob:pw')}`,
    `${' '.repeat(1018)}Tq9xLm2Kp7`,
  ])
    expect(await responseTo(body), body).toBe('***');
  expect(await responseTo('Bad signature')).toBe('Bad signature');
});
