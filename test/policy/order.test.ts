import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { compilePolicy } from '@/policy/schema';
import { play } from '@/policy/simulator/run';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { settingOf, simulate } from '@/policy/simulator/simulate';

const parse = (scenario) => scenarioOfAtMost(10_000).parse(scenario);

test('in a scenario, a key that is stuck holds back its own messages, and no others', () => {
  const run = (ordered, orderingKey) => {
    const traffic = [
      { type: 'poison', count: 1, orderingKey: 'a' },
      { type: 'good', count: 3000, orderingKey: 'a' },
      { type: 'good', count: 5, orderingKey },
    ];
    const scenario = { ordered, traffic, receiver: [{ types: ['poison'], status: 500 }], until: '1m' };
    return simulate(compilePolicy(PRESETS.svix), parse(scenario)).deliveries.succeeded;
  };
  expect([run(true, 'b'), run(true, undefined), run(true, 'a'), run(false, 'a')]).toEqual([5, 5, 0, 3005]);
});

test('under every preset, no message is tried before the earlier ones of its key have ended, and all end', () => {
  const row = fc.record({
    type: fc.constant('order.created'),
    count: fc.integer({ min: 1, max: 70 }),
    every: fc.constantFrom('0s', '1s', '40s'),
    priority: fc.constantFrom('high', 'low'),
    orderingKey: fc.constantFrom(undefined, 'a', 'b'),
  });
  const outages = fc.record({ share: fc.constantFrom(0.3, 0.9, 1), until: fc.constantFrom('1m', '2h', '4d') });
  fc.assert(
    fc.property(
      fc.constantFrom(...Object.values(PRESETS)),
      fc.array(row, { minLength: 1, maxLength: 4 }),
      outages,
      (preset, traffic, outage) => {
        const receiver = [
          { status: 503, share: outage.share },
          { from: outage.until, status: 200 },
        ];
        const setting = settingOf(parse({ ordered: true, traffic, receiver, seed: 1 }));
        const { keys } = setting.traffic;
        const [ended, overtaking] = [new Set(), []];
        play(compilePolicy(preset), setting, ({ kind, id }) => {
          if (kind === 'ended') ended.add(id);
          if (kind === 'attempt' && keys.some((key, other) => other < id && key === keys[id] && !ended.has(other)))
            overtaking.push(id);
        });
        expect([overtaking, ended.size]).toEqual([[], keys.length]);
      },
    ),
    { seed: 11, numRuns: 150 },
  );
});
