import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutLimit } from '@/policy/concurrency';
import { initialHealth } from '@/policy/health';
import { matchesAny } from '@/policy/patterns';
import { compilePolicy, toMs } from '@/policy/schema';
import { seededRandom } from '@/policy/simulator/chance';
import { play } from '@/policy/simulator/run';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { settingOf } from '@/policy/simulator/simulate';
import { planTurn } from '@/policy/turn';
import { policies, scenarios } from './arbitraries';

const SEED = 20_261;

/** With `slowMs`, answers take up to that long, so requests overlap. `sent` is logged here, and not by the simulator. */
function logOf(document, scenario, slowMs = 0) {
  const setting = settingOf(scenarioOfAtMost(1000).parse(scenario));
  const random = seededRandom(scenario.seed);
  const events = [];
  const receiver = (id, delivery, at) => {
    events.push({ kind: 'sent', id, at });
    return { ...setting.receiver(id, delivery, at), endsAt: at + Math.round(random() * slowMs) };
  };
  play(compilePolicy(document), { ...setting, receiver }, (event) => events.push(event));
  return { events, traffic: setting.traffic };
}

function timesEach(kind, { events, traffic }) {
  const times = traffic.types.map(() => 0);
  for (const event of events) if (event.kind === kind) times[event.id]++;
  return times;
}

/** Each reads the policy as it was written, and says whether a run's log kept to it. */
const RULES = {
  'every delivery ends, once': (_, log) => timesEach('ended', log).every((times) => times === 1),

  'none exceeds its attempts': ({ retry }, log) =>
    timesEach('sent', log).every((times) => times <= (retry.attempts ?? retry.waits.length + 1)),

  'while open, one request goes after each cooldown, and while disabled none': ({ breaker }, { events }) => {
    let [state, cooldownMs, allowedAt] = ['closed', 0, 0];
    for (const { kind, to, at } of events) {
      if (kind === 'transition') state = to;
      if (to === 'open') [cooldownMs, allowedAt] = [toMs(breaker.cooldown), at + toMs(breaker.cooldown)];
      if (kind !== 'sent' || state === 'closed') continue;
      if (state === 'disabled' || at < allowedAt) return false;
      cooldownMs = Math.min(2 * cooldownMs, toMs(breaker.maxCooldown ?? breaker.cooldown));
      allowedAt = at + cooldownMs;
    }
    return true;
  },

  'no minute has more places than the cap, and nothing goes before its place': ({ cap, lifecycle }, log) => {
    const [minutes, places] = [new Map(), new Map()];
    for (const { kind, id, at, dueAt } of log.events) {
      if (kind === 'sent' && !(at >= places.get(id))) return false;
      if (kind !== 'placed') continue;
      places.set(id, dueAt);
      const type = log.traffic.types[id];
      const capClass = !matchesAny(lifecycle, type) && cap?.classes.find(({ types }) => matchesAny(types, type));
      if (!capClass) continue;
      if (!(dueAt < minutes.get(capClass)?.start + 60_000)) minutes.set(capClass, { start: dueAt, taken: 0 });
      if (++minutes.get(capClass).taken > capClass.perMinute || dueAt - at > toMs(cap.maxDelay)) return false;
    }
    return true;
  },
};

const brokenBy = (document, log) => Object.keys(RULES).filter((rule) => !RULES[rule](document, log));

test('the rules hold over random policies, traffic and receivers', () => {
  const runsWith = { open: 0, closed: 0, disabled: 0, succeeded: 0, dead: 0, skipped: 0, dropped: 0 };
  fc.assert(
    fc.property(policies, scenarios, fc.constantFrom(0, 10_000), (document, scenario, slowMs) => {
      const log = logOf(document, scenario, slowMs);
      for (const seen of new Set(log.events.flatMap(({ to, status }) => to ?? status ?? []))) runsWith[seen]++;
      expect(brokenBy(document, log)).toEqual([]);
    }),
    { seed: SEED, numRuns: 600 },
  );
  // Otherwise a rule could hold for want of an occasion.
  for (const [what, runs] of Object.entries(runsWith)) expect(runs, what).toBeGreaterThan(25);
});

const STRICT = {
  timeout: '10s',
  success: ['2xx'],
  retry: { attempts: 3, first: '1s' },
  breaker: { consecutiveDead: 2, cooldown: '1m', maxCooldown: '5m', whileOpen: 'hold' },
  cap: { maxDelay: '10m', classes: [{ name: 'all', types: ['*'], perMinute: 10 }] },
  lifecycle: [],
};

test.for([
  ['every delivery ends', {}, '1m'],
  ['none exceeds its attempts', { retry: { attempts: 4, first: '1s' } }],
  ['while open', { breaker: { ...STRICT.breaker, maxCooldown: '1m' } }],
  ['no minute has more', { cap: { ...STRICT.cap, classes: [{ name: 'all', types: ['*'], perMinute: 11 }] } }],
] as const)('the check "%s" catches a run that breaks that rule', ([rule, looser, until]) => {
  const scenario = { traffic: [{ type: 'order.created', count: 30 }], receiver: [{ status: 500 }], seed: 1 };
  expect(brokenBy(STRICT, logOf(STRICT, scenario))).toEqual([]);
  const log = logOf({ ...STRICT, ...looser }, { ...scenario, until });
  expect(brokenBy(STRICT, log)).toEqual([expect.stringContaining(rule)]);
});

// A scenario has no redeliveries, recoveries or notices, so these are put to the function that plans a worker's turn.
test("behind an open breaker, a worker's turn sends the due redeliveries and notices, and nothing else", () => {
  const instant = fc.integer({ min: 0, max: 7_200_000 });
  const delivery = fc
    .record({
      line: fc.constantFrom(
        ...['unplaced', 'first', 'held', 'recovery', 'bypass'].map((track) => ({ kind: 'message', track })),
        { kind: 'notice', track: 'bypass' },
        { kind: 'hook', track: 'probe' },
      ),
      eventType: fc.constantFrom('order.created', 'app.uninstalled'),
      attemptCount: fc.nat(3),
      createdAt: instant,
      dueAt: instant,
    })
    .map(({ line, ...rest }) => ({ ...line, ...rest, reason: null }));
  const breakers = fc.record({ state: fc.constantFrom('open', 'half-open'), probeAt: instant });

  fc.assert(
    fc.property(policies, breakers, fc.array(delivery), instant, (document, breaker, pending, now) => {
      const situation = {
        policy: compilePolicy(document),
        health: withoutLimit({
          ...initialHealth,
          breaker: { ...breaker, since: 0, cooldownMs: 1000, failedProbes: 0 },
        }),
        pace: { maxConcurrency: 64, throttleRate: null, ordered: false },
        recentSends: [],
        inFlight: { all: 0, recoveries: 0 },
        pending,
        probe: null,
      };
      const bypassing = pending.filter(({ track, dueAt }) => track === 'bypass' && dueAt <= now);
      expect(planTurn(situation, now).send).toEqual(bypassing);
    }),
    { seed: SEED, numRuns: 300 },
  );
});
