import fc from 'fast-check';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { CrowdLimiter } from '@/lib/base/thread';
import { Budget } from '@/lib/engine/lanes/budget';
import { HeldLane } from '@/lib/engine/lanes/held-lane';
import { Rounds } from '@/lib/engine/lanes/rounds';
import { TurnQueue } from '@/lib/engine/lanes/turn-queue';
import { LiveTraffic } from '@/lib/engine/state/live-traffic';
import { backlogsIn, bulkStartsPerTurn, pieceAfter, STARTS_PER_TURN } from '@/policy/share';

/** Work that runs until the test ends it. */
function harness(limiter: FairLimiter) {
  const running = [];
  const started = [];
  const ask = (key, weight = 1) =>
    limiter.run(
      key,
      () =>
        new Promise((end) => {
          started.push(key);
          running.push({ key, weight, end });
        }),
      weight,
    );
  const end = async (index = 0) => {
    running.splice(index, 1)[0].end();
    await nextTurn();
  };
  return { running, started, ask, end };
}

test('one key gets half, and a newcomer starts at once', () => {
  const { started, ask } = harness(new FairLimiter(8));
  for (let i = 0; i < 100; i++) void ask('greedy');
  void ask('newcomer');
  expect(started).toEqual(['greedy', 'greedy', 'greedy', 'greedy', 'newcomer']);
});

test('keys that wait take turns', async () => {
  const { started, ask, end } = harness(new FairLimiter(1));
  for (const key of 'aaaabbc') void ask(key);
  for (let i = 0; i < 6; i++) await end();
  expect(started.join('')).toBe('aabcaba');
});

test('a key with too many waiting is refused, and no other', async () => {
  const { started, ask } = harness(new FairLimiter(2, 3));
  for (let i = 0; i < 4; i++) void ask('a');
  await expect(ask('a')).rejects.toMatchObject({ reason: 'too-many-waiting' });
  void ask('b');
  expect(started).toEqual(['a', 'b']);
});

test('work that fails gives its share back', async () => {
  const limiter = new FairLimiter(1);
  await expect(limiter.run('a', () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(await limiter.run('a', async () => 'ran')).toBe('ran');
});

test('whatever is asked and in whatever order it ends, the limit holds and all of it runs', async () => {
  const asked = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 12 }), fc.nat()));
  await fc.assert(
    fc.asyncProperty(asked, async (pieces) => {
      const { running, started, ask, end } = harness(new FairLimiter(10));
      for (const [key, weight] of pieces) void ask(key, weight);
      for (const [, , pick] of pieces) {
        if (running.length > 1) expect(running.reduce((sum, { weight }) => sum + weight, 0)).toBeLessThanOrEqual(10);
        await end(pick % running.length);
      }
      expect(started).toHaveLength(pieces.length);
    }),
    { seed: 7 },
  );
});

test('beside others, an application brings lanes to a round only while few of its deliveries are in hand', () => {
  const [budget, queue] = [new Budget(), new TurnQueue()];
  const take = () => queue.take(1000, (appId) => budget.lanesFor(appId)).map(({ appId }) => appId);
  const add = (appId, count) => Array.from({ length: count }, (_, n) => queue.add(new HeldLane(appId, `${appId}${n}`)));
  const now = vi.spyOn(performance, 'now').mockReturnValue(5000);
  onTestFinished(() => now.mockRestore());
  budget.count('quiet', 1, 0);
  add('wide', 100);
  add('quiet', 1);
  expect(take()).toEqual(['wide', 'quiet', 'wide', 'wide', 'wide']);

  for (let i = 0; i < 64; i++) budget.count('wide', 1, 0);
  add('quiet', 1);
  expect(take()).toEqual(['quiet']);
  for (let i = 0; i < 16; i++) budget.countAtReceiver('wide', 1);
  expect(take()).toEqual(['wide']);
  now.mockReturnValue(6001);
  expect(take()).toHaveLength(95);
});

test('work that turns out light makes room at once', async () => {
  const limiter = new FairLimiter(8);
  const started = [];
  const work = (lighten) => new Promise(() => started.push(lighten));
  for (let i = 0; i < 2; i++) void limiter.run('a', work, 3);
  expect(started).toHaveLength(1);
  started[0](1);
  await nextTurn();
  expect(started).toHaveLength(2);
});

/** Time stands still until the test moves it, so live traffic stays present. */
function stopTime() {
  const now = vi.spyOn(performance, 'now').mockReturnValue(5000);
  onTestFinished(() => now.mockRestore());
  return now;
}

function roundsWithBacklog(count, lastStarted = null) {
  const [now, proceed] = [stopTime(), vi.fn()];
  const rounds = new Rounds(new Budget(), new LiveTraffic(), proceed);
  const lanes = Array.from({ length: count }, (_, n) => new HeldLane('bulk' + n, 'bulk' + n));
  for (const lane of lanes) rounds.add(Object.assign(lane, { lastStarted }));
  const addLive = (name) => {
    const lane = new HeldLane(name, name);
    rounds.add(lane);
    rounds.markLive(lane);
  };
  const untilTurn = (nth) => expect.poll(() => proceed.mock.calls.length).toBe(nth);
  return { now, lanes, addLive, untilTurn, take: () => rounds.takeNext().map(({ appId }) => appId) };
}

test('a live lane goes ahead of many backlogs, which come in small rounds until it has been quiet', async () => {
  const { now, addLive, untilTurn, take } = roundsWithBacklog(100);
  addLive('live');
  expect(take()).toEqual(['live']);
  await untilTurn(1);
  expect(take()).toEqual(['bulk0', 'bulk1', 'bulk2', 'bulk3']);
  addLive('live');
  expect(take()).toEqual(['live']);

  now.mockReturnValue(6001);
  await untilTurn(2);
  expect(take()).toHaveLength(96);
});

test.for([
  [16, 16_000, 2],
  [1, 1000, 8],
  [1, 300_000, 2],
  [1, 1_000_000, 1],
])(
  'beside live traffic, bulk lanes that last sent %i of %i bytes come %i to a round',
  async ([count, bytes, lanes]) => {
    const { addLive, untilTurn, take } = roundsWithBacklog(100, { count, bytes });
    addLive('live');
    take();
    await untilTurn(1);
    expect(take()).toHaveLength(lanes);
  },
);

test('many steps of long work do not keep lanes or the outbox from their turn, and no two pieces overlap', async () => {
  stopTime();
  const [traffic, events] = [new LiveTraffic(), []];
  traffic.note();
  const piece = async (kind) => {
    events.push(kind);
    await nextTurn();
    events.push('end');
  };
  const kinds = ['steps', 'steps', 'steps', 'steps', 'lanes', 'outbox'];
  await Promise.all(kinds.map((kind) => traffic.inTurn(kind, () => piece(kind))));
  expect(events).toEqual(['steps', 'steps', 'lanes', 'outbox', 'steps', 'steps'].flatMap((kind) => [kind, 'end']));
});

test('a piece that fails, or waits for a lock, does not stop the next', async () => {
  const [now, traffic] = [stopTime(), new LiveTraffic()];
  traffic.note();
  await expect(traffic.inTurn('steps', () => Promise.reject(new Error('Broken')))).rejects.toThrow('Broken');
  await new Promise((began) => void traffic.inTurn('steps', () => new Promise(() => began())));
  const next = traffic.inTurn('outbox', async () => traffic.present);
  now.mockReturnValue(5100);
  expect(await next).toBe(true);
});

test('neither slow receivers, outcomes that wait for a lock nor heavy live traffic stop bulk lanes', async () => {
  const { now, lanes, addLive, untilTurn, take } = roundsWithBacklog(100);
  addLive('live');
  take();
  await untilTurn(1);
  lanes[0].inFlight.set('at its receiver', {});
  lanes[0].atReceiver = 1;
  expect([take().length, take().length]).toEqual([4, 0]);
  await untilTurn(2);

  lanes[4].inFlight.set('being recorded', {});
  expect([take().length, take().length]).toEqual([4, 0]);
  for (let n = 0; n < 20; n++) addLive('live' + n);
  expect(take().filter((name) => name.startsWith('bulk'))).toHaveLength(20);
  now.mockReturnValue(5100);
  await untilTurn(3);
  // A turn that took twice as long as it should is followed by a piece of twice the size.
  expect(take()).toHaveLength(8);
  expect([0, 10, 1000].map(bulkStartsPerTurn)).toEqual([2, 10, STARTS_PER_TURN]);
});

test('a piece grows with a slow turn, and no further after a pause of the process', () => {
  expect([10, 100, 400, 60_000].map(pieceAfter)).toEqual([32, 64, 256, 256]);
});

test('a page of the outbox is bulk work for each application that fills its part, and for all if it is wide', () => {
  const singles = (count) => Array.from({ length: count }, (_, index) => `app${index}`);
  expect(backlogsIn([...Array(33).fill('greedy'), ...singles(2)], 100)).toEqual(new Set(['greedy']));
  expect([1, 50, 51].map((count) => backlogsIn(singles(count), 100).size)).toEqual([0, 0, 51]);
});

test("past a burst, one client's crowd waits, and another client goes ahead of it", async () => {
  stopTime();
  const [limiter, passed] = [new CrowdLimiter(3, 1), []];
  const all = [...'aaaaaaaab'].map((client) => limiter.pass(client).then(() => passed.push(client)));
  await Promise.resolve();
  expect(passed.join('')).toBe('aaa');
  await Promise.all(all);
  expect(passed.join('')).toBe('aaaabaaaa');
});
