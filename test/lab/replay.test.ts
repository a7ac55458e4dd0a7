import { expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { compilePolicy } from '@/policy/schema';
import { seededRandom } from '@/policy/simulator/chance';
import { countsOfTrace, settingOfTrace } from '@/policy/simulator/replay';
import { resultOfRun } from '@/policy/simulator/simulate';
import { deliveriesOf, publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const GONE = {
  timeout: '5s',
  success: ['2xx'],
  permanent: ['4xx'],
  retry: { waits: ['20s'] },
  disable: { onGone: true },
};

/** Each request takes a few milliseconds, as on a clock that runs, so attempts start after their publishing and overlap. */
const slowly = (world, answer) => (request) => {
  world.clock.moveTo(world.clock.now() + 3);
  return answer(request);
};

/** Insists that a replay under `document` gives the counts of the delivery table and of the receiver. */
async function expectRealCounts(world, endpoint, document) {
  await world.settle();
  const rows = await deliveriesOf(world, endpoint);
  const ids = new Set(rows.map(({ id }) => id));
  const real = {
    deliveries: { succeeded: 0, dead: 0, skipped: 0, dropped: 0, pending: 0 },
    attempts: endpoint.requests.filter(({ headers }) => ids.has(headers['teslim-delivery-id'])).length,
  };
  for (const { status } of rows) real.deliveries[status]++;
  const trace = await world.succeed('GET', `${endpoint.path}/trace`);
  const replay = (rules) => resultOfRun(compilePolicy(rules), settingOfTrace(trace, compilePolicy(rules)));
  expect(countsOfTrace(trace)).toEqual(real);
  const result = replay(document);
  expect({ deliveries: result.deliveries, attempts: result.attempts }).toEqual(real);
  return { ...real.deliveries, result, replay };
}

test('a batch that opens the breaker is replayed as it went, and succeeds under no other policy', async ({ world }) => {
  let status = 200;
  const endpoint = await world.endpoint({ policy: 'restomenum', answers: slowly(world, () => status) });
  await world.publish('order.created');
  await world.advance('10s');
  status = 503;
  await world.stopWorkers();
  await publishMany(world, endpoint, 100);
  await world.jump(5);
  await world.addWorker();
  await world.advance('1m');

  const { succeeded, skipped, replay } = await expectRealCounts(world, endpoint, PRESETS.restomenum);
  expect(succeeded).toBe(1);
  expect(skipped).toBeGreaterThan(50);
  expect(replay(PRESETS.svix).deliveries).toMatchObject({ succeeded: 1, pending: 100 });
  expect(replay(PRESETS['restomenum-legacy']).deliveries.skipped).toBeGreaterThan(50);
});

test('a batch to a 410 is replayed as it went, and so are Activate, a test and a disabling by hand', async ({
  world,
}) => {
  const document = { ...GONE, disable: { onGone: true, testReactivates: true } };
  await world.succeed('PUT', '/policy/gone', document);
  let status = 410;
  const endpoint = await world.endpoint({ policy: 'gone', answers: slowly(world, () => status) });
  await publishMany(world, endpoint, 9);
  expect(await expectRealCounts(world, endpoint, document)).toMatchObject({ dead: 1, skipped: 8 });

  for (const [answer, method, path, body] of [
    [410, 'POST', '/activate'],
    [200, 'POST', '/test'],
    [200, 'PATCH', '', { disabled: true }],
  ]) {
    await world.advance('1m');
    status = answer;
    await world.succeed(method, endpoint.path + path, body);
    await world.advance('1m');
    await publishMany(world, endpoint, 3);
    await world.settle();
  }
  expect(await expectRealCounts(world, endpoint, document)).toMatchObject({ succeeded: 3 });
});

test("an endpoint with a policy of its own is replayed under its application's cap", async ({ world }) => {
  const cap = { maxDelay: '0s', classes: [{ name: 'all', types: ['*'], perMinute: 4 }] };
  await world.succeed('PUT', '/policy/capped', { ...GONE, cap });
  const endpoint = await world.endpoint({ app: await world.app({ policy: 'capped' }), policy: 'svix' });
  await publishMany(world, endpoint, 10);
  expect(await expectRealCounts(world, endpoint, PRESETS.svix)).toMatchObject({ succeeded: 4, dropped: 6 });
});

const BREAKER = { consecutiveDead: 4, window: '5m', minAttempts: 8, failureRate: 0.8, cooldown: '40s' };
const POLICIES = [
  PRESETS.standard,
  PRESETS.restomenum,
  { ...PRESETS.iletiniz, disable: { consecutiveDead: 25 } },
  {
    ...GONE,
    retry: { attempts: 4, first: '7s', ceiling: '2m', jitter: 0.3 },
    breaker: { ...BREAKER, whileOpen: 'skip' },
    cap: { maxDelay: '1m', classes: [{ name: 'all', types: ['*'], perMinute: 10 }] },
  },
];
const ANSWERS = [200, 200, 503, 503, 503, 404, { status: 429, headers: { 'retry-after': '20' } }];
const PACES = [{}, { maxConcurrency: 3 }, { throttleRate: 5 }, { ordered: true }, {}];

test.for(Array.from({ length: Number(process.env.REPLAY_SEEDS ?? 8) }, (_, seed) => seed))(
  'a random history, replayed under its own policy, gives the real counts (seed %i)',
  async (seed, { world }) => {
    const random = seededRandom(seed + 1);
    const pick = (choices) => choices[Math.floor(random() * choices.length)];
    world.ctx.random = seededRandom(~seed);
    const document = POLICIES[seed % POLICIES.length];
    await world.succeed('PUT', '/policy/mine', document);
    let answer = 200;
    const endpoint = await world.endpoint({ policy: 'mine', answers: slowly(world, () => answer), ...pick(PACES) });
    for (let spell = 0; spell < 6; spell++) {
      answer = pick(ANSWERS);
      await publishMany(world, endpoint, pick([1, 3, 12, 30]));
      await world.advance(pick([2_000, 25_000, 90_000]));
    }
    await expectRealCounts(world, endpoint, document);
  },
);
