import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { compilePolicy } from '@/policy/schema';
import { compare } from '@/policy/simulator/compare';
import { countsOfTrace, settingOfTrace } from '@/policy/simulator/replay';
import { resultOfRun } from '@/policy/simulator/simulate';
import { deliveriesOf, publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const QUICK = { timeout: '5s', success: ['2xx'], retry: { attempts: 2, first: '10s' } };

/** A burst, then a message every 20 s through an outage of four minutes and a spell of 404s, and one left in retry. */
async function liveThrough(world, policy) {
  const start = world.clock.now();
  const answers = ({ headers }) => {
    const seconds = (world.clock.now() - start) / 1000;
    if (headers['teslim-event-type'] === 'order.broken') return 500;
    return seconds >= 30 && seconds < 270 ? 503 : seconds >= 700 && seconds < 730 ? 404 : 200;
  };
  const endpoint = await world.endpoint({ policy, answers, maxConcurrency: 1 });
  world.ctx.random = () => 0.5;
  await publishMany(world, endpoint, 8);
  for (let message = 0; message < 40; message++) {
    // Off the whole second, so that no message is published at the very instant of a retry.
    await world.advance(20_007);
    await world.publish(message % 13 === 0 ? 'order.broken' : 'order.created');
  }
  await world.settle();
  return endpoint;
}

test.for([
  { policy: 'muditapos', endings: ['succeeded', 'dead', 'pending'] },
  { policy: 'capped', endings: ['succeeded', 'dead', 'skipped', 'dropped', 'pending'] },
])('a replay under $policy, its own policy, gives the real counts', async ({ policy, endings }, { world }) => {
  const cap = { maxDelay: '0s', classes: [{ name: 'all', types: ['*'], perMinute: 6 }] };
  await world.succeed('PUT', '/policy/capped', { ...PRESETS['restomenum-legacy'], cap });
  const endpoint = await liveThrough(world, policy);

  const rows = await deliveriesOf(world, endpoint);
  const real = {
    deliveries: { succeeded: 0, dead: 0, skipped: 0, dropped: 0, pending: 0 },
    attempts: endpoint.requests.filter(({ headers }) => headers['teslim-event-type'].startsWith('order.')).length,
  };
  for (const { status } of rows) real.deliveries[status]++;
  expect(Object.keys(real.deliveries).filter((status) => real.deliveries[status] > 0)).toEqual(endings);

  const trace = await world.succeed('GET', `${endpoint.path}/trace`);
  const contenders = [await world.succeed('GET', `/policy/${policy}`), { name: 'svix', document: PRESETS.svix }];
  const [own, other] = compare({ trace, contenders }).standings;
  expect(countsOfTrace(trace)).toEqual(real);
  expect(own.result).toMatchObject(real);
  expect(own.timeline.reduce((sum, { succeeded, failed }) => sum + succeeded + failed, 0)).toBe(real.attempts);
  expect(other.result.deliveries).toMatchObject({ dead: 0, skipped: 0, dropped: 0 });
});

test('between recorded attempts, the receiver answers as it last did', () => {
  const answered = (at, status, delivery) => ({
    at,
    durationMs: 0,
    outcome: { kind: 'answered', status },
    delivery,
    number: 1,
  });
  const trace = {
    until: 600_000,
    deliveries: [{ at: 0, eventType: 'order.created', status: 'dead' }],
    attempts: [answered(0, 503, 0), answered(25_000, 200, null)],
  };
  const policy = compilePolicy({ ...QUICK, retry: { attempts: 9, first: '10s', factor: 1 } });
  expect(resultOfRun(policy, settingOfTrace(trace, policy)).firstDelivery).toEqual([0, 10, 20, 30]);
});

test('a contract is public only while the operator wishes, and a new policy of the same name starts private', async ({
  world,
}) => {
  const read = () => world.api('GET', '/contract/mine', undefined, { token: null });
  const unknown = await read();
  await world.succeed('PUT', '/policy/mine', QUICK);
  expect(await read()).toMatchObject({ status: 404, body: unknown.body });

  await world.succeed('PUT', '/contract/mine');
  await world.succeed('PUT', '/policy/mine', { ...QUICK, timeout: '6s' });
  expect((await read()).body).toEqual({ name: 'mine', document: { ...QUICK, timeout: '6s' } });
  await world.succeed('DELETE', '/contract/mine');
  expect((await read()).status).toBe(404);

  await world.succeed('PUT', '/contract/mine');
  await world.succeed('DELETE', '/policy/mine');
  await world.advance('1s');
  await world.succeed('PUT', '/policy/mine', QUICK);
  expect((await read()).status).toBe(404);
});

test('a policy touches the endpoints that follow it, and those under its cap', async ({ world }) => {
  for (const policy of ['muditapos', 'restomenum']) {
    const app = await world.app({ policy });
    await world.endpoint({ app });
    await world.endpoint({ app, policy: 'svix' });
    await world.succeed('DELETE', (await world.endpoint({ app })).path);
  }
  await world.succeed('PUT', '/contract/svix');
  const { data } = await world.succeed('GET', '/overview/policy');
  expect(data.filter(({ endpoints }) => endpoints > 0)).toMatchObject([
    { name: 'muditapos', applications: 1, endpoints: 1, public: false },
    { name: 'restomenum', applications: 1, endpoints: 2, public: false },
    { name: 'svix', applications: 0, endpoints: 2, public: true },
  ]);
});
