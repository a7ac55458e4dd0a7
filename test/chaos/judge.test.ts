import { describe, expect, test } from 'vitest';
import { judge } from '@/chaos/judge';
import { FAULT_KINDS, type Ledger } from '@/chaos/ledger';
import { planFaults } from '@/chaos/plan';
import { seededRandom } from '@/policy/simulator/chance';

const [WEB, WORKER, OTHER] = [1, 2, 3];
const TERMS = { timeoutMs: 5000, attempts: 3, rejectedBy: 422, skips: false, drops: false };

function request(at, status, fields = {}) {
  return {
    n: 1,
    endpoint: 'shop',
    pid: WORKER,
    at,
    intact: true,
    answer: status && { status, at: at + 10 },
    ...fields,
  };
}

function fault(kind, struckAt, fields = {}) {
  return { kind, struckAt, endedAt: struckAt + 1000, hits: 1, ...fields };
}

/** One fault of each kind and an outage, long before one message that arrives at 100 s. */
function soundLedger(): Ledger {
  const outage = { down: { from: 1000, until: 20_000 }, survivors: [{ pid: WEB, recoveredAt: 22_000 }] };
  return {
    terms: { shop: { ...TERMS } },
    accepted: [{ n: 1, endpoints: ['shop'] }],
    publishes: [
      { pid: WEB, startedAt: 2000, endedAt: 2010, status: 503 },
      { pid: WEB, startedAt: 99_000, endedAt: 99_010, status: 202 },
    ],
    arrivals: [request(100_000, 200)],
    faults: FAULT_KINDS.map((kind, index) => fault(kind, 0, kind === 'crash-postgres' ? outage : { pid: 100 + index })),
    exits: [],
    endings: [{ deliveryId: 'dlv', state: 'succeeded', at: 100_020 }],
    deliveries: [{ id: 'dlv', n: 1, endpoint: 'shop', state: 'succeeded', createdAt: 99_000 }],
    outboxRows: 0,
  };
}

function checksAfter(change) {
  const ledger = soundLedger();
  change(ledger);
  return judge(ledger, { messages: 1, faults: FAULT_KINDS.length });
}

const endAs = (ledger, state) => (ledger.deliveries[0].state = ledger.endings[0].state = state);
const failing = (ledger, ...statuses) => (ledger.arrivals = statuses.map((status, n) => request(100_000 + n, status)));
const crashOf = (ledger) => ledger.faults.find(({ kind }) => kind === 'crash-postgres');

/** Another worker sends the message again at `at`, and it is that success which is recorded. */
function repeat(ledger, at, ...faults) {
  ledger.arrivals.push(request(at, 200, { pid: OTHER }));
  ledger.endings[0].at = at + 20;
  ledger.faults.push(...faults);
}

const VIOLATIONS = {
  'At least': {
    'too few messages': (l) => (l.accepted = []),
    'a kind of fault that never struck': (l) => (l.faults[0].kind = 'flap'),
    'a fault that touched nothing': (l) => (l.faults[0].hits = 0),
  },
  'None lost': {
    'a message without a delivery': (l) => l.accepted.push({ n: 2, endpoints: ['shop'] }),
    'a second endpoint left out': (l) => l.accepted[0].endpoints.push('other'),
    'a message stored twice': (l) => {
      l.deliveries.push({ ...l.deliveries[0], id: 'twin' });
      l.endings.push({ ...l.endings[0], deliveryId: 'twin' });
    },
    'a success that never arrived': (l) => (l.arrivals = []),
    'a success that was refused': (l) => failing(l, 503),
    'a changed payload': (l) => (l.arrivals[0].intact = false),
    'a rejection that nobody made': (l) => endAs(l, 'dead rejected'),
    'a death with an attempt left': (l) => (endAs(l, 'dead exhausted'), failing(l, 503, null)),
    'a skip under a policy that holds': (l) => endAs(l, 'skipped open'),
    'a drop without a cap': (l) => endAs(l, 'dropped'),
    'a cancellation': (l) => endAs(l, 'dead cancelled'),
  },
  'None pending': {
    'a pending delivery': (l) => ((l.deliveries[0].state = 'pending'), (l.endings = [])),
    'a notice left in the outbox': (l) => (l.outboxRows = 1),
  },
  'No final state changed': {
    'a death that became a success': (l) => l.endings.unshift({ deliveryId: 'dlv', state: 'dead exhausted', at: 1 }),
    'a success taken back and made again': (l) => l.endings.push({ ...l.endings[0], at: 130_000 }),
    'a row that differs from its ending': (l) => (l.endings[0].state = 'dropped'),
    'a finished row that vanished': (l) => l.endings.push({ ...l.endings[0], deliveryId: 'gone' }),
    'an ending that the witness missed': (l) => (l.endings = []),
  },
  'Deliveries resume': {
    'a wait of 61 s': (l) => repeat(l, 161_005, fault('kill-worker', 100_005, { pid: WORKER })),
    'a wait that only a dead worker’s last request interrupts': (l) =>
      repeat(l, 161_000, fault('kill-worker', 99_999, { pid: WORKER })),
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
  ['a kill', (l) => repeat(l, 160_000, fault('kill-worker', 100_005, { pid: WORKER })), '1 by kill-worker'],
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

test('a seed gives one plan, with every kind in each round', () => {
  const plan = planFaults(2, seededRandom(1));
  expect(planFaults(2, seededRandom(1))).toEqual(plan);
  expect(planFaults(2, seededRandom(2))).not.toEqual(plan);
  const kinds = plan.map(({ kind }) => kind);
  for (const round of [kinds.splice(0, FAULT_KINDS.length), kinds])
    expect(round.sort()).toEqual(FAULT_KINDS.toSorted());
});
