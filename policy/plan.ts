import { decide, type PendingDelivery } from './delivery';
import { disablesAt, type Health, nextProbeAt } from './health';
import type { Outcome } from './outcome';
import { afterAttempt, ceilingAt } from './retry';
import type { Policy } from './schema';
import { earliest, type Instant } from './time';

export type Plan = { plannedAttempts: { number: number; at: Instant }[]; givesUpAt: Instant | null };

export const NO_PLAN: Plan = { plannedAttempts: [], givesUpAt: null };

const FAILURE: Outcome = { kind: 'unreachable', cause: 'refused' };
const NO_JITTER = (): number => 0.5;

/** The earliest that a pending delivery can be tried. Null during a pause, and when it is about to end untried. */
export function nextAttemptAt(policy: Policy, health: Health, delivery: PendingDelivery, now: Instant): Instant | null {
  const decision = decide(policy, health, delivery, now);
  if (decision.do === 'skip' || decision.do === 'expire' || health.pausedAt !== null) return null;
  const probeAt = delivery.track === 'bypass' ? null : nextProbeAt(health);
  return Math.max(delivery.dueAt, health.heldUntil, probeAt ?? 0);
}

/** The attempts to come if each fails at once. An open breaker delays the first, and may put the others off too. */
export function planOf(policy: Policy, health: Health, delivery: PendingDelivery, now: Instant): Plan {
  const first = nextAttemptAt(policy, health, delivery, now);
  if (first === null) return NO_PLAN;
  const blocked = health.breaker.state !== 'closed' && delivery.track !== 'bypass';
  const end = blocked ? earliest(ceilingAt(policy, health, delivery.createdAt), disablesAt(policy, health)) : null;

  const plannedAttempts: Plan['plannedAttempts'] = [];
  let at = Math.max(first, now);
  for (let attemptCount = delivery.attemptCount; at < (end ?? Infinity); attemptCount++) {
    plannedAttempts.push({ number: attemptCount + 1, at });
    const next = afterAttempt(policy, health, { ...delivery, attemptCount }, FAILURE, { now: at, random: NO_JITTER });
    if (next.status !== 'pending') return { plannedAttempts, givesUpAt: at };
    at = next.dueAt;
  }
  return { plannedAttempts, givesUpAt: end };
}
