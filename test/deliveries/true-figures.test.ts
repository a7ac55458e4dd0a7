import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { healthOf, publishMany } from '@/test/support/deliveries';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';
import { get, latest, list } from './calls';

const totalsOf = async (world, { appId }) => (await get(world, `/app/${appId}/overview`)).totals;

/** Two messages arrive. Of the next 53, 50 are refused, which disables the endpoint, and 3 are skipped. */
async function missFiftyThree(world) {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: [200, 200, 404] });
  for (const count of [2, 50, 3]) {
    await publishMany(world, endpoint, count);
    await world.advance('20m');
  }
  return endpoint;
}

async function recover(world, endpoint, answers) {
  endpoint.answerWith(answers);
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.succeed('POST', `${endpoint.path}/recover`, {});
  await world.advance('20m');
}

async function redeliver(world, endpoint, answers) {
  endpoint.answerWith(answers);
  await world.succeed('POST', `${(await latest(world, endpoint, 'status=succeeded')).path}/redeliver`);
  await world.advance('20m');
}

async function openBreaker(world, fields = {}) {
  const endpoint = await world.endpoint({ answers: ({ path }) => (path === '/new' ? 200 : 503), ...fields });
  await publishMany(world, endpoint, 25);
  await world.settle();
  expect((await healthOf(world, endpoint)).state).toBe('open');
  return endpoint;
}

test('a message counts once however often it is sent, and no copy is a first try', async ({ world }) => {
  const endpoint = await missFiftyThree(world);
  expect(await totalsOf(world, endpoint)).toMatchObject({ delivered: 2, firstTry: 2, missed: 53 });
  await recover(world, endpoint, [404, 404, 404, 200]);
  expect(await totalsOf(world, endpoint)).toMatchObject({ delivered: 52, firstTry: 2, missed: 3 });
  await recover(world, endpoint, 200);
  await redeliver(world, endpoint, 200);
  await redeliver(world, endpoint, 404);
  expect(await totalsOf(world, endpoint)).toMatchObject({ delivered: 55, firstTry: 2, missed: 0 });
  expect(await get(world, `${endpoint.path}/stats`)).toMatchObject({ success: 56, fail: 57 });
});

test('a restored notice counts each missed message once', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz', answers: 404, filterTypes: ['*', 'delivery.*'] });
  await publishMany(world, endpoint, 1);
  await world.settle();
  await world.succeed('POST', `${(await latest(world, endpoint)).path}/redeliver`);
  await world.settle();
  await publishMany(world, endpoint, 48);
  await world.settle();
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.settle();
  expect(JSON.parse(endpoint.requests.at(-1).body)).toMatchObject({ type: 'delivery.restored', data: { missed: 49 } });
});

test('an endpoint is confirmed by a success, and no longer after a new URL or an unmended activation', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz' });
  async function confirmedAfter(method: string, suffix: string, body?: object) {
    await world.succeed(method, endpoint.path + suffix, body);
    const { state, confirmed } = await healthOf(world, endpoint);
    return `${state} ${confirmed}`;
  }
  expect(await confirmedAfter('GET', '')).toBe('healthy false');
  expect(await confirmedAfter('POST', '/test')).toBe('healthy true');
  expect(await confirmedAfter('PATCH', '', { url: `${endpoint.origin}/other` })).toBe('healthy false');
  expect(await confirmedAfter('POST', '/test')).toBe('healthy true');
  endpoint.answerWith(404);
  await publishMany(world, endpoint, 50);
  await world.settle();
  expect(await get(world, `${endpoint.path}/status`)).toMatchObject({
    missed: { count: 50 },
    threshold: { of: 'consecutive-dead', count: 50 },
  });
  expect(await confirmedAfter('POST', '/activate')).toBe('healthy false');
});

test('"working again" is alerted after trouble and a success, and not for a switch by hand', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'iletiniz' });
  await world.succeed('POST', `${endpoint.path}/test`);
  const { sql } = world.ctx.db;
  // With no worker to hand them on, alerts stay where they were raised.
  const restored = async () =>
    (await sql(`select from teslim.alert_event where facts ->> 'trigger' = 'restored'`)).length;
  await world.stopWorkers();
  for (const disabled of [true, false]) await world.succeed('PATCH', endpoint.path, { disabled });
  expect(await restored()).toBe(0);

  await world.addWorker();
  endpoint.answerWith(404);
  await publishMany(world, endpoint, 50);
  await world.settle();
  await world.stopWorkers();
  await world.succeed('POST', `${endpoint.path}/activate`);
  expect(await restored()).toBe(0);
  endpoint.answerWith(200);
  for (let tests = 0; tests < 2; tests++) await world.succeed('POST', `${endpoint.path}/test`);
  expect(await restored()).toBe(1);
});

test('a new URL is probed at once, and the last error is marked as the old one’s', async ({ world }) => {
  const endpoint = await openBreaker(world);
  await world.stopWorkers();
  const { health } = await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/new` });
  expect(health).toMatchObject({ state: 'open', lastError: { result: '503', oldUrl: true } });
  await world.addWorker();
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy', confirmed: true });
});

test('a probe that was out when the URL changed is not held against the new one', async ({ world }) => {
  const endpoint = await openBreaker(world);
  const probe = new Promise((resolve) =>
    endpoint.answerWith((request) => (request.path === '/new' ? 200 : (resolve(request), 'hang'))),
  );
  await world.succeed('POST', `${endpoint.path}/retry-now`);
  const { response } = await probe;
  await world.succeed('PATCH', endpoint.path, { url: `${endpoint.origin}/new` });
  response.writeHead(503).end();
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy', lastError: { oldUrl: true } });
});

test('Retry now says what the deliveries wait for all the same', async ({ world }) => {
  const endpoint = await openBreaker(world);
  async function retry() {
    const { waitingFor } = await world.succeed('POST', `${endpoint.path}/retry-now`);
    await world.settle();
    return waitingFor;
  }
  expect(await retry()).toBe('breaker');
  await world.succeed('PATCH', endpoint.path, { paused: true });
  expect(await retry()).toBe('pause');
  expect((await world.succeed('PATCH', endpoint.path, { paused: false })).health.state).toBe('open');
  await world.settle();
  endpoint.answerWith(200);
  expect([await retry(), await retry()]).toEqual(['breaker', null]);
});

test('Test takes its type from the catalog under a pattern or no filter, and a payload byte for byte', async ({
  world,
}) => {
  for (const [name, examples] of [
    ['menu.changed', []],
    ['order.created', [{ id: 7 }]],
    ['stock.low', [{ left: 2 }]],
  ]) {
    await world.succeed('POST', '/event-type', { name, description: '', schemas: { 1: { examples } } });
  }
  async function sent(filterTypes: string[], body?: string) {
    const endpoint = await world.endpoint({ format: 'payload', filterTypes });
    await world.succeed('POST', `${endpoint.path}/test`, body);
    return endpoint.requests.map(({ headers, body }) => `${headers['teslim-event-type']} ${body}`);
  }
  expect(await sent([])).toEqual(['order.created {"id":7}']);
  expect(await sent(['stock.*'])).toEqual(['stock.low {"left":2}']);
  const own = '{ "id": 9007199254740993, "total": 145.50 }';
  expect(await sent([], `{"eventType":"any.type","payload":${own}}`)).toEqual([`any.type ${own}`]);
  expect(await sent([], '{"payload":null}')).toEqual(['order.created null']);
});

test('applications are found in any case, and sort by the alphabet across pages', async ({ world }) => {
  const names = ['Ada', 'Cuma', 'Çınar', 'deniz', 'İstanbul', 'Kadıköy', 'Ördek', 'ÜSKÜDAR', 'Zeytin', 'ΟΔΟΣ'];
  for (const name of names.toReversed()) await world.app({ name });
  const page = (query: string) => get(world, `/overview/application?${query}`);
  const namesOf = ({ data }) => data.map(({ name }) => name);
  const first = await page('limit=4');
  const rest = await page(`iterator=${first.iterator}`);
  expect([...namesOf(first), ...namesOf(rest)]).toEqual(names);
  expect(namesOf(await page(`limit=2&iterator=${rest.prevIterator}`))).toEqual(['Çınar', 'deniz']);
  for (const [typed, name] of [
    ['istanbul', 'İstanbul'],
    ['üsküdar', 'ÜSKÜDAR'],
    ['KADIKÖY', 'Kadıköy'],
    ['οδός', 'ΟΔΟΣ'],
  ]) {
    expect(namesOf(await page(`q=${encodeURIComponent(typed)}`))).toEqual([name]);
  }
});

test('every endpoint that is behind is listed, the longest wait first, and so are those in one state', async ({
  world,
}) => {
  const behind = [];
  for (const count of [1, 3, 2]) {
    behind.push(await world.endpoint({ paused: true }));
    await publishMany(world, behind.at(-1), count);
    await world.jump('1m');
  }
  const off = await world.endpoint({ disabled: true });
  const first = await get(world, '/overview/endpoint?limit=2');
  const rest = await get(world, `/overview/endpoint?iterator=${first.iterator}`);
  expect([...first.data, ...rest.data].map(({ endpointId, pending }) => [endpointId, pending.count])).toEqual([
    [behind[0].id, 1],
    [behind[1].id, 3],
    [behind[2].id, 2],
  ]);
  expect(first.data[0].oldestPendingAt).toBe((await list(world, behind[0]))[0].createdAt);
  expect((await get(world, '/overview/endpoint?state=disabled')).data).toMatchObject([{ endpointId: off.id }]);
  const untried = await world.endpoint();
  const healthy = async (confirmed: boolean) =>
    (await get(world, `/overview/endpoint?state=healthy&confirmed=${confirmed}`)).data;
  expect([await healthy(true), await healthy(false)]).toMatchObject([[], [{ endpointId: untried.id }]]);
});

test('the overview counts what the cap dropped only until it is recovered', async ({ world }) => {
  const cap = { classes: [{ name: 'all', types: ['*'], perMinute: 1 }], maxDelay: '1s' };
  await world.succeed('PUT', '/policy/tight', { ...PRESETS.standard, cap });
  const endpoint = await world.endpoint({ policy: 'tight' });
  for (let count = 0; count < 3; count++) await world.publish('order.created');
  await world.settle();
  const dropped = async () => (await get(world, `/app/${endpoint.appId}/overview`)).dropped;
  expect(await dropped()).toEqual({ count: 2, exact: true });
  await world.succeed('POST', `${endpoint.path}/recover`, {});
  await world.advance('5s');
  expect(await dropped()).toEqual({ count: 0, exact: true });
});

test('the overview finds what the cap dropped behind more failures than it counts', async ({ world }) => {
  const cap = { classes: [{ name: 'all', types: ['*'], perMinute: 1 }], maxDelay: '1s' };
  await world.succeed('PUT', '/policy/tight', { ...PRESETS.standard, cap });
  const endpoint = await world.endpoint({ policy: 'tight', filterTypes: ['order.*'] });
  await publishMany(world, endpoint, 3);
  await world.advance('5s');
  // Its filter turns these away, so none counts as missed.
  await seedDeliveries(world.ctx.db.sql, endpoint, { count: 1001, from: world.clock.now() - 2000, status: 'dead' });
  expect(await get(world, `/app/${endpoint.appId}/overview`)).toMatchObject({
    endpoints: [{ missed: { count: 0, exact: false } }],
    dropped: { count: 2, exact: true },
  });
});
