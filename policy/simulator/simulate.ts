import type { DeliveryStatus } from '../delivery';
import type { Policy } from '../schema';
import { type Instant, SECOND_MS } from '../time';
import { noJitter, seededRandom } from './chance';
import { scriptedReceiver } from './receiver';
import { play, type RunEvent, type Setting } from './run';
import type { Scenario } from './scenario';
import { trafficOf } from './traffic';

/** Its times are in seconds: from the start of a scenario, or since 1970 in a replay. */
export type Result = {
  deliveries: Record<DeliveryStatus, number>;
  attempts: number;
  /** The attempts among those that were a breaker's probe. */
  probes: number;
  transitions: { at: number; to: Extract<RunEvent, { kind: 'transition' }>['to'] }[];
  /** The times of the first delivery's attempts. */
  firstDelivery: number[];
  /** The longest that a delivery which succeeded took from its publishing. */
  longestWait: number;
  /** When the last late delivery arrived, or the breaker last closed. Null if the run ends open, disabled or with work pending. */
  caughtUpAt: number | null;
};

export function settingOf({ traffic, ordered, receiver, until, seed }: Scenario): Setting {
  return {
    traffic: trafficOf(traffic, ordered),
    // A stream of its own, so that turning jitter on leaves a flaky receiver's luck as it was.
    receiver: scriptedReceiver(receiver, seededRandom(~(seed ?? 0))),
    random: seed === undefined ? noJitter : seededRandom(seed),
    until: until ?? null,
  };
}

export function resultOfRun(policy: Policy, setting: Setting): Result {
  const { publishedAt } = setting.traffic;
  const deliveries = { succeeded: 0, dead: 0, skipped: 0, dropped: 0, pending: 0 };
  const transitions: Result['transitions'] = [];
  const firstDelivery: number[] = [];
  let [published, attempts, probes, longestWaitMs, caughtUpAt] = [0, 0, 0, 0, 0];

  play(policy, setting, (event) => {
    if (event.kind === 'transition') {
      transitions.push({ at: event.at / SECOND_MS, to: event.to });
      caughtUpAt = Math.max(caughtUpAt, event.at);
      return;
    }
    published = Math.max(published, event.id + 1);
    if (event.kind === 'ended') deliveries[event.status]++;
    if (event.kind !== 'attempt') return;
    attempts++;
    if (event.probe) probes++;
    if (event.id === 0) firstDelivery.push(event.at / SECOND_MS);
    const waitMs = event.succeeded ? event.at - (publishedAt[event.id] ?? 0) : 0;
    longestWaitMs = Math.max(longestWaitMs, waitMs);
    if (waitMs > 0) caughtUpAt = Math.max(caughtUpAt, event.at);
  });

  deliveries.pending = published - Object.values(deliveries).reduce((sum, count) => sum + count);
  const recovered = deliveries.pending === 0 && (transitions.at(-1)?.to ?? 'closed') === 'closed';
  return {
    deliveries,
    attempts,
    probes,
    transitions,
    firstDelivery,
    longestWait: longestWaitMs / SECOND_MS,
    caughtUpAt: recovered ? caughtUpAt / SECOND_MS : null,
  };
}

export function simulate(policy: Policy, scenario: Scenario): Result {
  return resultOfRun(policy, settingOf(scenario));
}

/** How long after the receiver's last change the run had caught up. Null if it never did. */
export function catchUpMs({ caughtUpAt }: Result, { receiver, until = Infinity }: Scenario): number | null {
  const changedAt: Instant = Math.max(0, ...receiver.map((row) => row.from).filter((from) => from <= until));
  return caughtUpAt === null ? null : Math.max(0, Math.round(caughtUpAt * SECOND_MS) - changedAt);
}
