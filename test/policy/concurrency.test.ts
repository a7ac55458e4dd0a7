import { expect, test } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { compilePolicy } from '@/policy/schema';
import { noJitter, seededRandom } from '@/policy/simulator/chance';
import { play } from '@/policy/simulator/run';

const PATIENT = { timeout: '10s', success: ['2xx'], retry: { attempts: 100, first: '5s', factor: 1 } };
const LATER = 600_000;

/**
 * Plays bursts, as `[when, how many]`, against a receiver whose `workers` each take `workMs` for a request. The others
 * queue, and run even after the sender has given up. Each of the three may be a function of the time.
 */
function playBursts(bursts, { workers = Infinity, workMs, status = 200, ceiling = 16, document = PATIENT }) {
  const policy = compilePolicy(document);
  const random = seededRandom(7);
  const valueOf = (value, now) => (typeof value === 'function' ? value(now, random) : value);
  const publishedAt = bursts.flatMap(([at, count]) => Array(count).fill(at));
  const requests = [];
  let busyUntil = [];
  function receiver(_id, _delivery, at) {
    busyUntil = busyUntil.filter((until) => until > at).sort((a, b) => a - b);
    const doneAt = (busyUntil.length < valueOf(workers, at) ? at : busyUntil.shift()) + valueOf(workMs, at);
    busyUntil.push(doneAt);
    const endsAt = Math.min(doneAt, at + policy.timeoutMs);
    requests.push({ at, endsAt, out: 1 + requests.slice(-500).filter((other) => other.endsAt > at).length });
    const answered = { kind: 'answered', status: valueOf(status, at) };
    return { endsAt, outcome: doneAt > endsAt ? { kind: 'unreachable', cause: 'timeout' } : answered };
  }
  const traffic = { publishedAt, types: publishedAt.map(() => 'order.created') };
  const events = [];
  play(policy, { traffic, receiver, random: noJitter, until: null, concurrency: ceiling }, (event) =>
    events.push(event),
  );
  expect(events.filter(({ status }) => status === 'succeeded')).toHaveLength(publishedAt.length);
  return {
    runs: requests.length,
    endedAt: Math.max(...requests.map(({ endsAt }) => endsAt)),
    fullAt: (from = 0) => requests.find(({ at, out }) => at >= from && out === ceiling)?.at - from,
    mostOut: (from = 0) => Math.max(...requests.filter(({ at }) => at >= from).map(({ out }) => out)),
    openedAt: events.find(({ to }) => to === 'open')?.at,
  };
}

const between = (least, most) => (_, random) => least + (most - least) * random();
const changing = (before, after) => (now) => (now < LATER ? before : after);

test.for([
  [2, 1500, 16],
  [2, 1500, 64],
  [1, 3000, 16],
  [1, 300, 64],
  [4, 2000, 64],
])(
  'a receiver with %i workers of %i ms is kept busy, and runs each of a burst once, under a ceiling of %i',
  ([workers, workMs, ceiling]) => {
    const { runs, endedAt } = playBursts([[0, 60]], { workers, workMs, ceiling });
    expect(runs).toBe(60);
    expect(endedAt).toBeLessThanOrEqual((60 / workers + 2) * workMs);
  },
);

test('a small receiver whose work varies runs each of a burst once', () => {
  expect(playBursts([[0, 300]], { workers: 2, workMs: between(500, 2500) }).runs).toBe(300);
});

test('a receiver at which one wait is a timeout is seldom tried with a second request', () => {
  expect(playBursts([[0, 60]], { workers: 1, workMs: 6000 }).runs).toBeLessThanOrEqual(66);
});

test.for([16, 64])('a receiver that takes any number at once gets all %i', (ceiling) => {
  const fullAt = (workMs) => playBursts([[0, 1000]], { workMs, ceiling }).fullAt();
  for (const workMs of [5, 100]) expect(fullAt(workMs)).toBe(workMs * (ceiling === 16 ? 2 : 3));
  expect(fullAt(between(1, 400))).toBeLessThan(1000);
  expect(fullAt(1000)).toBeLessThanOrEqual(6000);
  expect(fullAt(between(200, 4000))).toBeLessThan(30_000);
  expect(fullAt(6000)).toBeLessThan(180_000);
});

test('a receiver gets its whole width by whichever status its policy calls a success', () => {
  const document = { ...PATIENT, success: ['2xx', '302'] };
  expect(playBursts([[0, 100]], { workMs: 100, status: 302, document }).fullAt()).toBe(200);
});

test('jitter and the odd request that hangs cost a large receiver little of its width', () => {
  expect(playBursts([[0, 2000]], { workMs: between(200, 4000) }).endedAt).toBeLessThan(((2000 * 2100) / 16) * 1.1);
  const hanging = playBursts([[0, 2000]], { workMs: (_, random) => (random() < 0.02 ? 60_000 : 200) });
  expect(hanging.endedAt).toBeLessThan(((2000 * 400) / 16) * 1.5);
});

const LEARNT_THEN = (count) => [
  [0, 100],
  [LATER, count],
];

test.for([3600, 7000])('a receiver that has come to take %i ms for good gets its whole width back', (afterMs) => {
  const { runs, fullAt } = playBursts(LEARNT_THEN(1000), { workMs: changing(200, afterMs) });
  expect(runs).toBe(1100);
  expect(fullAt(LATER + 10 * afterMs)).toBeLessThan(30 * afterMs);
});

test.for([16, 64])('a receiver that shrinks after %i were learnt repeats only what was out by then', (ceiling) => {
  const shrinking = { workers: changing(Infinity, 2), workMs: changing(100, 1500), ceiling };
  const { runs, mostOut } = playBursts(LEARNT_THEN(200), shrinking);
  expect(mostOut(LATER)).toBe(ceiling);
  expect(runs - 300).toBeLessThanOrEqual(ceiling);
  expect(mostOut(LATER + 120_000)).toBeLessThanOrEqual(8);
});

test('neither quick errors nor a trickle of messages make a small receiver look large', () => {
  const outage = { workers: 2, status: changing(502, 200), workMs: changing(2, 1500) };
  expect(playBursts([[LATER - 20_000, 60]], outage).mostOut(LATER)).toBeLessThanOrEqual(8);
  const trickle = Array.from({ length: 100 }, (_, n) => [n * 5000, 1]);
  expect(playBursts([...trickle, [LATER, 60]], { workers: 2, workMs: 1500 }).runs).toBe(160);
});

test.for([16, 64])('quick answers to single messages do not open all %i to a burst of real work', (ceiling) => {
  const trickle = Array.from({ length: 20 }, (_, n) => [n * 5000, 1]);
  expect(playBursts([...trickle, [LATER, 60]], { workers: 2, workMs: changing(10, 1500), ceiling }).runs).toBe(80);
});

test.for(['standard', 'restomenum'])('a receiver that hangs still opens the breaker of %s', (name) => {
  const { openedAt } = playBursts([[0, 20]], { workMs: changing(60_000, 10), document: PRESETS[name] });
  expect(openedAt).toBeLessThan(240_000);
});
