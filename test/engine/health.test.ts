import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { deliveriesOf, healthOf, publishMany, tallyOf, typesReceived } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

async function openBreaker(world, policy = 'restomenum') {
  const endpoint = await world.endpoint({ policy, answers: 503, maxConcurrency: 1 });
  const observer = await world.endpoint({ app: endpoint.appId, filterTypes: ['delivery.*'] });
  await publishMany(world, endpoint, 20);
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'open' });
  return { endpoint, notices: () => observer.requests.map(({ body }) => JSON.parse(body)) };
}

test('an open breaker skips new deliveries, lets lifecycle events wait, and says so in a notice', async ({ world }) => {
  const { endpoint, notices } = await openBreaker(world);
  await world.publish('order.created');
  await world.publish('app.uninstalled');
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ pending: 21, 'skipped open': 1 });

  const later = (ms) => new Date(world.clock.now() + ms).toISOString();
  expect(notices()[0].data).toEqual({
    endpoint: { id: endpoint.id, url: endpoint.url },
    cause: 'failure-rate',
    lastError: { result: '503', detail: null },
    nextProbeAt: later(5 * 60_000),
    disablesAt: later(72 * 3_600_000),
  });

  endpoint.answerWith(200);
  await world.advance('5m');
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 21, 'skipped open': 1 });
  expect(notices()[1]).toMatchObject({ type: 'delivery.restored', data: { missed: 1 } });
});

test('while the probe is out the breaker is half-open, and what falls due is skipped for that', async ({ world }) => {
  const { endpoint } = await openBreaker(world, 'restomenum');
  await world.succeed('PATCH', endpoint.path, { maxConcurrency: 4 });
  await world.advance('299s');
  const before = endpoint.requests.length;
  endpoint.answerWith('hang');
  await world.jump('1s');
  await world.workers[0].sweep();
  await expect.poll(() => endpoint.requests.length).toBe(before + 1);
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'half-open', nextProbeAt: null });

  await world.jump('1s');
  await world.publish('order.created');
  await expect.poll(() => tallyOf(world, endpoint)).toEqual({ pending: 20, 'skipped half-open': 1 });
});

test('a notice goes past the sick endpoint’s breaker without closing it, and a newer one cancels it', async ({
  world,
}) => {
  const { endpoint } = await openBreaker(world);
  expect(await tallyOf(world, endpoint, 'notice')).toEqual({ pending: 1 });
  await world.succeed('POST', `${endpoint.path}/activate`);
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await world.settle();
  const notices = await deliveriesOf(world, endpoint, 'notice');
  expect(notices.slice(0, 2).map(({ eventType, reason }) => [eventType, reason === 'cancelled'])).toEqual([
    ['delivery.degraded', true],
    ['delivery.restored', false],
  ]);

  const picky = await openBreaker(world);
  picky.endpoint.answerWith(({ headers }) => (headers['teslim-event-type'].startsWith('delivery.') ? 200 : 503));
  await world.advance('10s');
  expect(await tallyOf(world, picky.endpoint, 'notice')).toEqual({ succeeded: 1 });
  expect(await healthOf(world, picky.endpoint)).toMatchObject({ state: 'open' });
});

test('without "notices": "all", only an endpoint that names them gets notices', async ({ world }) => {
  const { endpoint, notices } = await openBreaker(world, 'standard');
  expect(notices().map(({ type }) => type)).toEqual(['delivery.degraded']);
  expect(await deliveriesOf(world, endpoint, 'notice')).toEqual([]);
});

test('72 hours open disable it on time, and a good Test brings it back', async ({ world }) => {
  const { endpoint, notices } = await openBreaker(world);
  await world.advance('72h');
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'disabled', disabledReason: 'open-too-long' });
  expect(typesReceived(endpoint).at(-1)).toBe('delivery.disabled');

  expect(await world.succeed('POST', `${endpoint.path}/test`)).toMatchObject({ succeeded: false, statusCode: 503 });
  endpoint.answerWith(200);
  expect(await world.succeed('POST', `${endpoint.path}/test`)).toMatchObject({ succeeded: true });
  await world.settle();
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy' });
  expect(notices().map(({ type }) => type)).toEqual(['delivery.degraded', 'delivery.disabled', 'delivery.restored']);
  expect(notices()[2].data.missed).toBe(20);
});

test('a good Test closes the breaker, but does not undo what a person disabled', async ({ world }) => {
  const { endpoint } = await openBreaker(world, 'standard');
  await world.advance('10s');
  endpoint.answerWith(200);
  await world.succeed('POST', `${endpoint.path}/test`);
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 20 });

  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await world.succeed('POST', `${endpoint.path}/test`);
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'disabled', disabledReason: 'manual' });
});

test('a failed Test reports the status and does not count for health', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: 400 });
  expect(await world.succeed('POST', `${endpoint.path}/test`)).toMatchObject({
    succeeded: false,
    statusCode: 400,
    error: null,
  });
  await world.advance('1h');
  expect(endpoint.requests).toHaveLength(1);
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'healthy' });
});

test('a pause holds deliveries, stops their ages, and restarts them at the resume', async ({ world }) => {
  const { endpoint } = await openBreaker(world);
  await world.succeed('PATCH', endpoint.path, { paused: true });
  await world.publish('order.created');
  const before = endpoint.requests.length;
  await world.advance('10d');
  expect([endpoint.requests.length, await tallyOf(world, endpoint)]).toEqual([before, { pending: 21 }]);

  endpoint.answerWith(200);
  await world.succeed('PATCH', endpoint.path, { paused: false });
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 21 });
});

test('a pause that outlasts the retention becomes a disable', async ({ world }) => {
  const endpoint = await world.endpoint({ paused: true });
  await world.advance('29d');
  await world.publish('order.created');
  await world.advance('1d');
  expect(await healthOf(world, endpoint)).toMatchObject({ state: 'disabled', disabledReason: 'paused-too-long' });
  expect(await tallyOf(world, endpoint)).toEqual({ 'skipped disabled': 1 });
});

test('a policy without a breaker closes an open one', async ({ world }) => {
  const { endpoint } = await openBreaker(world);
  endpoint.answerWith(200);
  await world.succeed('PATCH', `/app/${endpoint.appId}`, { policy: 'muditapos' });
  await world.advance('10s');
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 20 });
});

test('a change of policy starts ages again', async ({ world }) => {
  await world.succeed('PUT', '/policy/own', PRESETS.restomenum);
  const { endpoint } = await openBreaker(world, 'own');
  await world.advance('20h');
  await world.succeed('PUT', '/policy/own', { ...PRESETS.restomenum, timeout: '9s' });
  await world.advance('23h');
  expect(await tallyOf(world, endpoint)).toEqual({ pending: 20 });
  await world.advance('1h');
  expect(await tallyOf(world, endpoint)).toEqual({ 'dead expired': 20 });
});

test('a due delivery behind a closed breaker gets its attempt, however long Teslim was down', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'restomenum' });
  await world.stopWorkers();
  await world.publish('order.created');
  await world.jump('3d');
  await world.addWorker();
  await world.settle();
  expect(await tallyOf(world, endpoint)).toEqual({ succeeded: 1 });
});

test.for([
  ['disabled', (world, { path }) => world.succeed('PATCH', path, { disabled: true })],
  ['deleted', (world, { path }) => world.succeed('DELETE', path)],
  ['pointed elsewhere', (world, { path }) => world.succeed('PATCH', path, { url: 'http://nowhere.test/hook' })],
])('no retry goes to the URL of an endpoint that was %s', async ([, change], { world }) => {
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: 500 });
  await world.publish('order.created');
  await world.settle();
  await change(world, endpoint);
  await world.advance('1h');
  expect(endpoint.requests).toHaveLength(1);
});
