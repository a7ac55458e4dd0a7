import { describe, expect, test } from 'vitest';
import { othersGoOn, refusesForLostNode } from '@/chaos/checks/nodes';
import { judge } from '@/chaos/judge';
import { FAULT_KINDS, type Ledger, MIXED_FAULTS } from '@/chaos/ledger';
import { planFaults } from '@/chaos/plan';
import { seededRandom } from '@/policy/simulator/chance';

const [WEB, WORKER, OTHER, DOOMED] = [1, 2, 3, 4];
const TERMS = { timeoutMs: 5000, attempts: 3, rejectedBy: 422, skips: false, drops: false };

function request(at, status, fields = {}) {
  return {
    n: 1,
    endpoint: 'shop',
    pid: WORKER,
    at,
    signedAt: at,
    intact: true,
    answer: status && { status, at: at + 10 },
    ...fields,
  };
}

function fault(kind, struckAt, fields = {}) {
  return { kind, struckAt, endedAt: struckAt + 1000, hits: 1, ...fields };
}

const [JOIN, DEATH, FAILOVER, JUMP, FULL, STANDBY] = [200_000, 300_000, 400_000, 500_000, 600_000, 700_000];

const publish = (startedAt, status, tookMs = 10) => ({ pid: WEB, startedAt, endedAt: startedAt + tookMs, status });
const faultAt = (ledger, at) => ledger.faults.find(({ struckAt }) => struckAt === at);

/** A message that is accepted, arrives once and is recorded. Given a number again, it replaces that message. */
function deliver(ledger, n, acceptedAt, arrivedAt, fields = {}) {
  const { endpoint = 'shop' } = fields;
  const put = (list, item) => (ledger[list] = [...ledger[list].filter((each) => each.n !== n), { ...item, n }]);
  put('accepted', { at: acceptedAt, endpoints: [endpoint] });
  put('arrivals', request(arrivedAt, 200, fields));
  put('deliveries', { id: `dlv${n}`, endpoint, state: 'succeeded' });
  put('endings', { deliveryId: `dlv${n}`, state: 'succeeded', at: arrivedAt + 20 });
  ledger.terms[endpoint] ??= TERMS;
}

/** Twelve endpoints get a request each second, and `isNewcomers` says which of those the second worker sends. */
function share(ledger, isNewcomers) {
  for (let second = -2; second < 20; second++) {
    for (let index = 0; index < 12; index++) {
      const [at, pid] = [JOIN + second * 1000 + index, second >= 0 && isNewcomers(second, index) ? OTHER : WORKER];
      deliver(ledger, 1000 + second * 12 + index, at, at, { endpoint: `busy${index}`, pid });
    }
  }
  ledger.join = { pid: OTHER, at: JOIN, watchedUntil: JOIN + 20_000 };
}

/** After the one message, far apart: a join, and each fault that is judged by what happens around it. */
function soundLedger(): Ledger {
  const ledger = firstMessage();
  share(ledger, (second, index) => second >= 5 && index < 5);

  ledger.faults.push(fault('kill-worker', DEATH, { pid: DOOMED }));
  deliver(ledger, 2, DEATH - 200, DEATH - 100, { pid: DOOMED });
  deliver(ledger, 3, DEATH - 50, DEATH + 4900);

  const survivors = Object.entries({ web: WEB, worker: WORKER }).map(([role, pid]) => ({ role, pid, recoveredAt: 0 }));
  ledger.faults.push(fault('silent-failover', FAILOVER, { survivors, endedAt: FAILOVER + 20_000 }));
  ledger.publishes.push(publish(FAILOVER, 503, 6000), publish(FAILOVER + 6000, 202));
  deliver(ledger, 4, FAILOVER - 50, FAILOVER + 14_000, { endpoint: 'busy0' });
  deliver(ledger, 5, FAILOVER + 6010, FAILOVER + 14_000);

  ledger.faults.push(fault('jump-clock', JUMP, { pid: WEB, shift: { ms: 20_000, warned: true } }));
  deliver(ledger, 6, JUMP + 100, JUMP + 200);

  for (const [kind, from] of Object.entries({ 'full-disk': FULL, 'read-only': STANDBY })) {
    const probes = ['ready', 'write'].map((asked) => ({ pid: WEB, asked, status: 503 }));
    ledger.faults.push(fault(kind, from, { unwritable: { from, until: from + 1000, probes } }));
    ledger.publishes.push(publish(from, 503));
  }
  return ledger;
}

/** One fault of each kind and an outage, long before one message that arrives at 100 s. */
function firstMessage(): Ledger {
  const outage = { down: { from: 1000, until: 20_000 }, survivors: [{ pid: WEB, role: 'web', recoveredAt: 22_000 }] };
  return {
    terms: { shop: { ...TERMS } },
    accepted: [{ n: 1, at: 99_010, endpoints: ['shop'] }],
    publishes: [
      { pid: WEB, startedAt: 2000, endedAt: 2010, status: 503 },
      { pid: WEB, startedAt: 99_000, endedAt: 99_010, status: 202 },
    ],
    arrivals: [request(100_000, 200)],
    faults: FAULT_KINDS.map((kind, index) => fault(kind, 0, kind === 'crash-postgres' ? outage : { pid: 100 + index })),
    catchUpsMs: [70_000, 0],
    exits: [],
    endings: [{ deliveryId: 'dlv', state: 'succeeded', at: 100_020 }],
    deliveries: [{ id: 'dlv', n: 1, endpoint: 'shop', state: 'succeeded' }],
    outboxRows: 0,
  };
}

function checksAfter(change, limit = (ms) => ms) {
  const ledger = soundLedger();
  change(ledger);
  return judge(ledger, { messages: 1, faults: FAULT_KINDS.length, kinds: FAULT_KINDS, limit });
}

const endAs = (ledger, state) => (ledger.deliveries[0].state = ledger.endings[0].state = state);
const failing = (ledger, ...statuses) =>
  ledger.arrivals.splice(0, 1, ...statuses.map((status, n) => request(100_000 + n, status)));
const crashOf = (ledger) => ledger.faults.find(({ kind }) => kind === 'crash-postgres');

/** Another worker sends the message again at `at`, and it is that success which is recorded. */
function repeat(ledger, at, ...faults) {
  ledger.arrivals.splice(1, 0, request(at, 200, { pid: OTHER }));
  ledger.endings[0].at = at + 20;
  ledger.faults.push(...faults);
}

/** Beside a death, it lifts the limit of 5 s. */
const HANG = fault('hang', 100_000);

const VIOLATIONS = {
  'At least': {
    'a kind of fault that never struck': (l) => (l.faults[0].kind = 'flap'),
    'a fault that touched nothing': (l) => (l.faults[0].hits = 0),
  },
  'None lost': {
    'a message without a delivery': (l) => l.accepted.push({ n: 9, at: 1e6, endpoints: ['shop'] }),
    'a second endpoint left out': (l) => (deliver(l, 9, 1e6, 1e6), l.accepted.at(-1).endpoints.push('other')),
    'a message stored twice': (l) => {
      l.deliveries.push({ ...l.deliveries[0], id: 'twin' });
      l.endings.push({ ...l.endings[0], deliveryId: 'twin' });
    },
    'a success that never arrived': (l) => l.arrivals.shift(),
    'a success that was refused': (l) => failing(l, 503),
    'a changed payload': (l) => (l.arrivals[0].intact = false),
    'a rejection that nobody made': (l) => endAs(l, 'dead rejected'),
    'a death with an attempt left': (l) => (endAs(l, 'dead exhausted'), failing(l, 503, null)),
    'a skip under a policy that holds': (l) => endAs(l, 'skipped open'),
    'a drop without a cap': (l) => endAs(l, 'dropped'),
    'a cancellation': (l) => endAs(l, 'dead cancelled'),
  },
  'None pending': {
    'a pending delivery': (l) => (deliver(l, 9, 1e6, 1e6), (l.deliveries.at(-1).state = 'pending'), l.endings.pop()),
    'a notice left in the outbox': (l) => (l.outboxRows = 1),
  },
  'No final state changed': {
    'a death that became a success': (l) => l.endings.unshift({ deliveryId: 'dlv', state: 'dead exhausted', at: 1 }),
    'a success taken back and made again': (l) => l.endings.push({ ...l.endings[0], at: 130_000 }),
    'a row that differs from its ending': (l) => (l.endings[0].state = 'dropped'),
    'a finished row that vanished': (l) => l.endings.push({ ...l.endings[0], deliveryId: 'gone' }),
    'an ending that the witness missed': (l) => l.endings.pop(),
  },
  'Deliveries resume': {
    'a wait of 61 s': (l) => repeat(l, 161_005, fault('kill-worker', 100_005, { pid: WORKER }), HANG),
    'a wait that only a dead worker’s last request interrupts': (l) =>
      repeat(l, 161_000, fault('kill-worker', 99_999, { pid: WORKER }), HANG),
  },
  'A worker that joins': {
    'no join': (l) => delete l.join,
    'a newcomer that gets nothing': (l) => share(l, () => false),
    'a quarter of the load': (l) => share(l, (_, index) => index < 3),
    'a half that comes after 11 s': (l) => share(l, (second, index) => second >= 11 && index < 6),
    'a half that is lost again': (l) => share(l, (second, index) => second < 12 && index < 6),
    'a join before the endpoints were busy': (l) => (share(l, () => true), (l.join.at -= 2000)),
  },
  'With no other fault': {
    'a wait of 5.1 s': (l) => deliver(l, 3, DEATH - 50, DEATH + 5100),
    'a fault just before the only lone death': (l) => l.faults.push(fault('hang', DEATH - 2000)),
    'a fault just after it': (l) => l.faults.push(fault('hang', DEATH + 2000)),
    'the death of a worker that had no work': (l) => deliver(l, 2, DEATH - 200, DEATH - 100),
  },
  'After a silent failover': {
    'a web process that refuses again at 16 s': (l) =>
      l.publishes.push(publish(FAILOVER + 16_000, 503), publish(FAILOVER + 16_100, 202)),
    'a publish that hangs until 16 s': (l) => l.publishes.push(publish(FAILOVER + 7000, 202, 9000)),
    'a worker that sends nothing new': (l) => deliver(l, 5, FAILOVER + 6010, FAILOVER + 7000, { pid: OTHER }),
    'a worker that sends and does not record': (l) => (l.endings.find(({ n }) => n === 5).at += 2000),
    'an endpoint that waits 16 s': (l) => deliver(l, 4, FAILOVER - 50, FAILOVER + 16_000, { endpoint: 'busy0' }),
  },
  'A wrong clock': {
    'no warning': (l) => (faultAt(l, JUMP).shift.warned = false),
    'a first attempt that waits out the shift': (l) => deliver(l, 6, JUMP + 100, JUMP + 20_100),
    'a signature that is an hour ahead': (l) => (l.arrivals[0].signedAt += 3_600_000),
  },
  'Under load': { 'a backlog that stays': (l) => l.catchUpsMs.push(180_050) },
  'With a full disk': {
    'a process that is ready on a full disk': (l) =>
      faultAt(l, FULL).unwritable.probes.push({ pid: WORKER, asked: 'ready', status: 204 }),
    'a write that gets a 500': (l) => (faultAt(l, FULL).unwritable.probes[1].status = 500),
    'a write that a read-only server takes': (l) => (faultAt(l, STANDBY).unwritable.probes[1].status = 201),
    'a publish that a read-only server takes': (l) => l.publishes.push(publish(STANDBY + 100, 202)),
    'a publish that a read-only server says it has just stored': (l) =>
      l.publishes.push({ ...publish(STANDBY + 100, 202), storedAt: STANDBY + 101 }),
    'a disk that refused no publish': (l) => (l.publishes.find(({ startedAt }) => startedAt === FULL).status = 202),
    'a fault during which nobody asked for readiness': (l) => (faultAt(l, STANDBY).unwritable.probes = []),
  },
  'Each duplicate': {
    'a duplicate with no fault': (l) => repeat(l, 115_000),
    'a duplicate that is refused': (l) => l.arrivals.push(request(115_000, 503)),
    'the death of another worker': (l) => repeat(l, 115_000, fault('kill-worker', 100_005, { pid: 9 })),
    'a death after the success was recorded': (l) => {
      repeat(l, 115_000, fault('kill-worker', 101_000, { pid: WORKER }));
      l.endings[0].at = 100_020;
    },
    'a death after the duplicate': (l) => repeat(l, 115_000, fault('kill-worker', 115_005, { pid: WORKER })),
    'a freeze that was long over': (l) => repeat(l, 115_000, fault('freeze-worker', 50_000, { pid: WORKER })),
    'the freeze of another worker': (l) => repeat(l, 115_000, fault('freeze-worker', 100_005, { pid: 9 })),
    'a jump of a clock': (l) => repeat(l, 115_000, fault('jump-clock', 100_005, { pid: WORKER })),
    'cut connections': (l) => repeat(l, 115_000, fault('cut-connections', 100_005)),
  },
  'Each duplicate, SIGTERM': {
    'a duplicate after a SIGTERM': (l) => repeat(l, 115_000, fault('term-worker', 100_005, { pid: WORKER })),
    'one with a crash after the worker had gone': (l) => {
      repeat(l, 115_000, fault('term-worker', 100_005, { pid: WORKER }), fault('crash-postgres', 105_000));
      l.exits.push({ pid: WORKER, at: 101_000, code: 0 });
    },
  },
  'With the database down': {
    'a slow 503': (l) => (l.publishes[0].endedAt = 7001),
    'a 202 from no database': (l) => (l.publishes[0].status = 202),
    'a publish that waits out the outage': (l) => l.publishes.push({ ...l.publishes[1], startedAt: 2000 }),
    'an outage that no publish met': (l) => l.publishes.shift(),
  },
  'Every publish': {
    'a 500': (l) => (l.publishes[1].status = 500),
    'no answer from a process that nobody struck': (l) => (l.publishes[1].status = null),
  },
  'Every process': {
    'a process that does not recover': (l) => (crashOf(l).survivors[0].recoveredAt = null),
    'a process that ends by itself': (l) => l.exits.push({ pid: WEB, at: 3000, code: 1 }),
    'a process that ends at a jump of its clock': (l) => l.exits.push({ pid: WEB, at: JUMP + 1, code: 1 }),
    'a SIGTERM that ends badly': (l) => l.exits.push({ pid: 100 + FAULT_KINDS.indexOf('term-web'), at: 10, code: 1 }),
  },
};

describe.for(Object.entries(VIOLATIONS))('only "%s" fails for', ([claims, cases]) => {
  test.for(Object.entries(cases))('%s', ([, change]) => {
    const failed = checksAfter(change).filter(({ violations }) => violations.length > 0);
    expect(failed.map(({ claim }) => claim)).toEqual(
      claims.split(', ').map((start) => expect.stringMatching(`^${start}`)),
    );
  });
});

test.for([
  ['a sound run', () => {}, 'none'],
  ['a retry after a failure', (l) => failing(l, 503, null, 200), 'none'],
  [
    'a retry after a success that came too late',
    (l) => ((l.arrivals[0].answer.at = 105_000), repeat(l, 115_000)),
    'none',
  ],
  ['a rejection', (l) => (endAs(l, 'dead rejected'), failing(l, 422)), 'none'],
  ['a death after every attempt', (l) => (endAs(l, 'dead exhausted'), failing(l, 503, null, 503)), 'none'],
  ['a skip by policy', (l) => (endAs(l, 'skipped open'), (l.terms.shop.skips = true)), 'none'],
  ['a drop by policy', (l) => (endAs(l, 'dropped'), (l.terms.shop.drops = true)), 'none'],
  [
    'a publish that ends after the outage',
    (l) => l.publishes.push({ pid: WEB, startedAt: 19_990, endedAt: 20_500, status: 202 }),
    'none',
  ],
  ['a kill', (l) => repeat(l, 160_000, fault('kill-worker', 100_005, { pid: WORKER }), HANG), '1 by kill-worker'],
  ['a write that fits on a full disk', (l) => l.publishes.push(publish(FULL + 100, 202)), 'none'],
  [
    'a repeat that a read-only server answers from what it has',
    (l) => l.publishes.push({ ...publish(STANDBY + 100, 202), storedAt: STANDBY - 500 }),
    'none',
  ],
  ['a full disk', (l) => repeat(l, 120_000, fault('full-disk', 100_005)), '1 by full-disk'],
  ['a crash', (l) => repeat(l, 120_000, fault('crash-postgres', 100_005)), '1 by crash-postgres'],
  ['a freeze', (l) => repeat(l, 115_000, fault('freeze-worker', 100_005, { pid: WORKER })), '1 by freeze-worker'],
  [
    'a request that leaves at the thaw',
    (l) => {
      l.faults.push(fault('freeze-worker', 80_000, { pid: OTHER, endedAt: 102_000 }));
      l.arrivals.push(request(102_005, 200, { pid: OTHER }));
    },
    '1 by freeze-worker',
  ],
])('%s passes, and its duplicates are counted', ([, change, duplicates]) => {
  const checks = checksAfter(change);
  expect(checks.flatMap(({ violations }) => violations)).toEqual([]);
  expect(checks.find(({ claim }) => claim.startsWith('Each duplicate')).figures).toMatch(
    new RegExp(`: ${duplicates}$`),
  );
});

test('too few messages fail a run', () => {
  const [size] = judge(soundLedger(), { messages: 1000, faults: 1, kinds: FAULT_KINDS, limit: (ms) => ms });
  expect(size.violations).toEqual(['too few messages were accepted']);
});

test('a run with wider limits allows a slow takeover', () => {
  const checks = checksAfter(
    (l) => deliver(l, 3, DEATH - 50, DEATH + 30_000),
    () => 60_000,
  );
  expect(checks.flatMap(({ violations }) => violations)).toEqual([]);
});

test('a seed gives one plan, with every mixed kind in each round', () => {
  const plan = planFaults(2, seededRandom(1));
  expect(planFaults(2, seededRandom(1))).toEqual(plan);
  expect(planFaults(2, seededRandom(2))).not.toEqual(plan);
  const kinds = plan.map(({ kind }) => kind);
  for (const round of [kinds.splice(0, MIXED_FAULTS.length), kinds])
    expect(round.sort()).toEqual(MIXED_FAULTS.toSorted());
});

describe('a node that is down', () => {
  const DOWN = 800_000;

  function violations(spoil) {
    const ledger = soundLedger();
    const [own, others] = [[publish(DOWN, 503)], [publish(DOWN, 202)]];
    const node = { from: DOWN, until: DOWN + 16_000, endpoints: ['lost'], own, others };
    ledger.faults.push(fault('crash-node', DOWN, { node }));
    deliver(ledger, 7, DOWN + 10, DOWN + 100);
    deliver(ledger, 8, DOWN + 10, DOWN + 20_000, { endpoint: 'lost' });
    spoil(node, ledger);
    return [refusesForLostNode(ledger), othersGoOn(ledger)].flatMap((check) => check.violations);
  }

  test('may keep its own applications waiting', () => expect(violations(() => {})).toEqual([]));

  test.for(
    Object.entries({
      'an accepted publish of its own': ({ own }) => own.push(publish(DOWN, 202)),
      'a slow refusal': ({ own }) => own.push(publish(DOWN, 503, 6000)),
      'no refusal': ({ own }) => own.pop(),
      'a refusal for another node': ({ others }) => others.push(publish(DOWN, 503)),
      'an endpoint elsewhere that waits': (_, ledger) => deliver(ledger, 7, DOWN + 10, DOWN + 17_000),
      'no traffic elsewhere': (_, ledger) => deliver(ledger, 7, DOWN - 10, DOWN),
    }),
  )('fails with %s', ([, spoil]) => expect(violations(spoil)).toHaveLength(1));
});
