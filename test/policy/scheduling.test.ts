import fc from 'fast-check';
import { expect, test } from 'vitest';
import { probeEnd } from '@/policy/breaker';
import { place } from '@/policy/cap';
import { healthAfterSample } from '@/policy/concurrency';
import { initialHealth, probeIsDue } from '@/policy/health';
import { healthAfterAttempt, healthAfterDeaths } from '@/policy/health-after';
import { startProbe } from '@/policy/health-commands';
import { healthAt, healthChangesAt } from '@/policy/health-over-time';
import { afterAttempt } from '@/policy/retry';
import { compilePolicy } from '@/policy/schema';
import { seededRandom } from '@/policy/simulator/chance';
import { play } from '@/policy/simulator/run';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { settingOf } from '@/policy/simulator/simulate';
import { earliest } from '@/policy/time';
import { byDueTimeThenAge, nextWakeAt, planTurn } from '@/policy/turn';
import { policies, scenarios } from '@/test/lab/arbitraries';

/** A lane with no index, which shows the worker's functions its whole backlog at every turn. */
function playPlainly(policy, { traffic, receiver, random, concurrency }, report) {
  const pace = { maxConcurrency: concurrency, throttleRate: null, ordered: false };
  const waiting = new Set();
  let [health, ledger, flights, published, now] = [initialHealth, {}, [], 0, traffic.publishedAt[0]];
  const end = ({ id }, status) => report({ kind: 'ended', at: now, id, status });

  function record({ delivery, outcome, probe, at, atStart }) {
    const { id, kind, track, attemptCount } = delivery;
    const next = afterAttempt(policy, health, delivery, outcome, { now, random });
    report({ kind: 'attempt', at, id, probe });
    if (next.status === 'pending') waiting.add({ ...delivery, ...next, attemptCount: attemptCount + 1 });
    else end(delivery, next.status);
    const attempt = { kind, track, outcome, probe, errorDetail: null, died: next.status === 'dead' };
    const out = { atStart, atEnd: flights.length + 1 };
    health = healthAfterSample(policy, health, { outcome, durationMs: now - at, out, ceiling: concurrency });
    ({ health } = healthAfterAttempt(policy, health, attempt, now));
  }

  function publish(id) {
    const eventType = traffic.types[id];
    const priority = traffic.priorities?.[id];
    const delivery = {
      id,
      kind: 'message',
      eventType,
      priority,
      track: 'first',
      attemptCount: 0,
      createdAt: now,
      dueAt: now,
    };
    const placed = place(policy, ledger, { policy, health }, delivery, now);
    ({ ledger } = placed);
    if (placed.placing.status === 'pending') waiting.add({ ...delivery, dueAt: placed.placing.dueAt });
    else end(delivery, placed.placing.status);
  }

  function situation() {
    const pending = [...waiting].sort(byDueTimeThenAge);
    const due = probeIsDue(health, now) ? pending.filter(({ dueAt }) => dueAt <= now) : [];
    const direction = probeEnd(health.breaker) === 'oldest' ? 1 : -1;
    const [probe] = due.sort((a, b) => a.attemptCount - b.attemptCount || direction * (a.id - b.id));
    return { policy, health, pace, recentSends: [], inFlight: { all: flights.length, recoveries: 0 }, pending, probe };
  }

  function takeTurn() {
    const { send, probing, unsent } = planTurn(situation(), now);
    const { delivery = send[0], decision } = unsent[0] ?? {};
    if (!delivery) return false;
    waiting.delete(delivery);
    if (decision?.do === 'hold') waiting.add({ ...delivery, track: 'held' });
    else if (decision) end(delivery, decision.do === 'skip' ? 'skipped' : 'dead');
    if (decision?.do === 'expire') ({ health } = healthAfterDeaths(policy, health, 1, now));
    if (decision) return true;
    if (probing) ({ health } = startProbe(health, now));
    const flight = {
      ...receiver(delivery.id, delivery, now),
      delivery,
      probe: probing,
      at: now,
      atStart: flights.length + 1,
    };
    if (flight.endsAt <= now) record(flight);
    else flights = [...flights, flight].sort((a, b) => a.endsAt - b.endsAt || a.delivery.id - b.delivery.id);
    return true;
  }

  while (now !== null) {
    while (flights[0]?.endsAt <= now) record(flights.shift());
    while (traffic.publishedAt[published] === now) publish(published++);
    for (let before; before !== health;) ({ health } = healthAt(policy, (before = health), now, Infinity));
    while (takeTurn());
    now = earliest(
      traffic.publishedAt[published],
      flights[0]?.endsAt,
      healthChangesAt(policy, health, Infinity),
      nextWakeAt(situation(), now),
    );
  }
}

/** Which of those that expire at one instant dies first is left open, so an ending does not name its delivery. */
function logOf(player, document, scenario, { slowMs, concurrency }) {
  const setting = settingOf(scenarioOfAtMost(1000).parse(scenario));
  const random = seededRandom(scenario.seed);
  const receiver = (id, delivery, at) => ({
    ...setting.receiver(id, delivery, at),
    endsAt: at + Math.round(random() * slowMs),
  });
  const [attempts, endings] = [[], []];
  player(compilePolicy(document), { ...setting, receiver, concurrency }, ({ kind, at, id, probe, status }) => {
    if (kind === 'attempt') attempts.push(`${at} ${id} ${probe ? 'probe' : 'attempt'}`);
    if (kind === 'ended') endings.push(`${at} ${status}`);
  });
  return { attempts, endings: endings.sort() };
}

test("the simulator sends and ends what the worker's functions do when they see the whole backlog, at the same instants", () => {
  const paces = fc.record({ slowMs: fc.constantFrom(0, 10_000), concurrency: fc.constantFrom(1, 3, Infinity) });
  const runsWith = { probe: 0, succeeded: 0, dead: 0, skipped: 0 };
  fc.assert(
    fc.property(policies, scenarios, paces, (document, scenario, pace) => {
      const log = logOf(play, document, scenario, pace);
      expect(log).toEqual(logOf(playPlainly, document, scenario, pace));
      const lines = [...log.attempts, ...log.endings];
      for (const what of Object.keys(runsWith)) if (lines.some((line) => line.endsWith(what))) runsWith[what]++;
    }),
    { seed: 20_262, numRuns: 400, endOnFailure: true },
  );
  // Otherwise they could agree for want of an occasion.
  for (const [what, runs] of Object.entries(runsWith)) expect(runs, what).toBeGreaterThan(15);
});
