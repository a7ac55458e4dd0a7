import { expect } from 'vitest';
import { publishMessages } from '@/lib/engine/publish/publish';
import { matchesAny } from '@/policy/patterns';
import { parseDuration } from '@/policy/time';
import cases from '@/test/cases/scenarios.json';
import { attemptTimesOf, deliveriesOf, publishMany } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

const sizeOf = ({ traffic }) => traffic.reduce((sum, { count }) => sum + count, 0);
const runnable = cases.filter(({ scenario }) => sizeOf(scenario) <= 2000);

/** The event types to publish at each instant, in order. */
function timetableOf(traffic) {
  const timetable = new Map();
  for (const { type, count, every = '0s', from = '0s' } of traffic) {
    for (let index = 0; index < count; index++) {
      const at = parseDuration(from) + index * parseDuration(every);
      timetable.set(at, [...(timetable.get(at) ?? []), type]);
    }
  }
  return [...timetable].sort(([a], [b]) => a - b);
}

async function run(world, { policy, traffic, receiver, until }, fields) {
  const start = world.clock.now();
  const elapsed = () => world.clock.now() - start;
  const answers = ({ headers }) =>
    receiver.findLast(
      ({ from = '0s', types = ['*'] }) =>
        parseDuration(from) <= elapsed() && matchesAny(types, headers['teslim-event-type']),
    ).status;
  if (typeof policy !== 'string') await world.succeed('PUT', '/policy/written', policy);
  const endpoint = await world.endpoint({
    policy: typeof policy === 'string' ? policy : 'written',
    answers,
    ...fields,
  });
  // Half-way is no jitter.
  world.ctx.random = () => 0.5;

  for (const [at, types] of timetableOf(traffic)) {
    // Messages come first at an instant, so the clock reaches it only when they have been stored.
    if (at > 0) await world.advance(at - 1 - elapsed());
    await publishMessages(
      { ...world.ctx, clock: { now: () => start + at } },
      types.map((eventType) => ({ app: endpoint.appId, eventType, payload: '{}' })),
    );
    world.clock.moveTo(start + at);
  }
  await world.advance(parseDuration(until) - elapsed());

  const deliveries = await deliveriesOf(world, endpoint);
  const countOf = (wanted) => deliveries.filter(({ status }) => status === wanted).length;
  const history = await world.ctx.db.prisma.historyEntry.findMany({ where: { actor: null }, orderBy: { id: 'asc' } });
  return {
    deliveries: Object.fromEntries(
      ['succeeded', 'dead', 'skipped', 'dropped', 'pending'].map((status) => [status, countOf(status)]),
    ),
    attempts: endpoint.requests.filter(({ headers }) => !headers['teslim-event-type'].startsWith('delivery.')).length,
    transitions: history.map(({ at, action }) => ({
      at: (at - start) / 1000,
      to: action === 'opened' ? 'open' : action,
    })),
    firstDelivery: await attemptTimesOf(world, deliveries[0]),
  };
}

// A scenario's deliveries go one at a time. With one request at a time, the worker gives every figure exactly.
// A case that states only statuses keeps the default concurrency, which must not change them.
test.for(runnable)('$name', async ({ scenario, expect: expected }, { world }) => {
  const onlyStatuses = Object.keys(expected).every((figure) => figure === 'deliveries');
  expect(await run(world, scenario, onlyStatuses ? {} : { maxConcurrency: 1 })).toMatchObject(expected);
});

test('with requests in parallel, those in flight when the breaker opens add to the attempts', async ({ world }) => {
  const endpoint = await world.endpoint({ policy: 'standard', answers: 503 });
  await publishMany(world, endpoint, 100);
  await world.settle();
  // The twentieth failure opens it, when up to 15 more of the endpoint's 16 requests may be out.
  expect(endpoint.requests.length).toBeGreaterThanOrEqual(20);
  expect(endpoint.requests.length).toBeLessThanOrEqual(35);

  endpoint.answerWith(200);
  await world.advance('1m');
  expect((await deliveriesOf(world, endpoint)).map(({ status }) => status)).toEqual(Array(100).fill('succeeded'));
});
