import { decide, isBehindBreaker, type PendingDelivery } from './delivery';
import { disablesAt, type Health, nextProbeAt } from './health';
import { waitsForHold } from './hold';
import { isBehindInOrder } from './order';
import type { Outcome } from './outcome';
import { afterAttempt, ceilingAt } from './retry';
import type { Policy } from './schema';
import { earliest, type Instant } from './time';

export type Plan = {
  plannedAttempts: { number: number; at: Instant }[];
  givesUpAt: Instant | null;
  /** Of the breaker that it waits behind. */
  nextProbeAt: Instant | null;
};

export const NO_PLAN: Plan = { plannedAttempts: [], givesUpAt: null, nextProbeAt: null };

const FAILURE: Outcome = { kind: 'unreachable', cause: 'refused' };
const NO_JITTER = (): number => 0.5;

/** The earliest that a pending delivery is tried. Null where no time decides that, and when it is about to end untried. */
export function nextAttemptAt(policy: Policy, health: Health, delivery: PendingDelivery, now: Instant): Instant | null {
  const decision = decide(policy, health, delivery, now);
  if (decision.do === 'skip' || decision.do === 'expire') return null;
  if (waitsForHold(policy, delivery)) return null;
  if (health.pausedAt !== null || isBehindBreaker(health, delivery) || isBehindInOrder(delivery)) return null;
  return Math.max(delivery.dueAt, health.heldUntil);
}

/**
 * The attempts to come if each fails at once, without one that is in flight. Behind a breaker there are none to
 * promise: only its next probe, and the end that comes if no probe succeeds.
 */
export function planOf(
  policy: Policy,
  health: Health,
  delivery: PendingDelivery,
  now: Instant,
  { inFlight = false } = {},
): Plan {
  if (waitsForHold(policy, delivery)) return NO_PLAN;
  if (isBehindBreaker(health, delivery)) {
    const end = earliest(ceilingAt(policy, health, delivery.createdAt), disablesAt(policy, health));
    return { plannedAttempts: [], givesUpAt: delivery.kind === 'hook' ? null : end, nextProbeAt: nextProbeAt(health) };
  }
  const first = nextAttemptAt(policy, health, delivery, now);
  if (first === null) return NO_PLAN;

  const plannedAttempts: Plan['plannedAttempts'] = [];
  let at = Math.max(first, now);
  for (let attemptCount = delivery.attemptCount; ; attemptCount++) {
    if (!inFlight || attemptCount > delivery.attemptCount) plannedAttempts.push({ number: attemptCount + 1, at });
    const next = afterAttempt(policy, health, { ...delivery, attemptCount }, FAILURE, { now: at, random: NO_JITTER });
    if (next.status !== 'pending') return { plannedAttempts, givesUpAt: at, nextProbeAt: null };
    at = next.dueAt;
  }
}
