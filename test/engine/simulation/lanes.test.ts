import { expect, test } from 'vitest';
import { stepLane } from '@/lib/engine/lanes/lane-state';
import { simulate } from './world';

// `npm run simulate-lanes` runs 100,000.
const SEEDS = Number(process.env.LANE_SEEDS ?? 500);

function runSeeds(step = stepLane, seeds = SEEDS) {
  const totals = {
    handovers: 0,
    burials: 0,
    requests: 0,
    repeats: 0,
    narrowings: 0,
    followers: 0,
    keysSideBySide: 0,
    atRate: 0,
    releasedWithOutcome: 0,
  };
  for (let seed = 1; seed <= seeds; seed++)
    for (const [name, count] of Object.entries(simulate(seed, step))) totals[name] += count;
  return totals;
}

test('under crashes, freezes, lost wakes and skewed clocks, lanes keep their promises', { timeout: 0 }, () => {
  const totals = runSeeds();
  console.log(`${SEEDS} seeds:`, totals);
  for (const count of Object.values(totals)) expect(count).toBeGreaterThan(0);
});

const FAULTS = [
  [
    'drops a wake that comes during its turn',
    'nothing is lost',
    (lane, event) => event.type === 'wake' && lane.is === 'in-turn' && { state: lane, effects: [] },
  ],
  ['lingers for ever', 'everything ends', (lane, event) => event.type === 'lingered' && { state: lane, effects: [] }],
  [
    'goes to its heir while a request is out',
    'two holders|out twice',
    (lane, event) => event.type === 'leave' && lane.is === 'waiting' && stepLane({ ...lane, out: 0 }, event),
  ],
  [
    'begins a turn during another',
    'holds|twice|repeated',
    (lane, event) => event.type === 'wake' && lane.is === 'in-turn' && stepLane({ ...lane, is: 'parked' }, event),
  ],
  [
    'reads without claiming the row that it has released',
    'only the holder',
    (lane, event) => event.type === 'released' && lane.again && stepLane({ ...lane, is: 'parked' }, { type: 'wake' }),
  ],
  [
    'lets go with an outcome that is not its last',
    'nothing is lost',
    (lane, event) => event.type === 'accepted' && lane.is === 'waiting' && stepLane({ ...lane, complete: true }, event),
  ],
];

test.for(FAULTS)('the simulation finds a lane that %s', ([, promise, fault]) => {
  expect(() => runSeeds((lane, event) => fault(lane, event) || stepLane(lane, event), 500)).toThrow(
    new RegExp(promise),
  );
});
