import type { DeadReason, Delay, DeliveryStatus, PendingDelivery } from './delivery';
import { obeyedControl } from './delivery-control';
import { clockStart, type Health } from './health';
import { isOnHold } from './hold';
import { isCancel, type Outcome } from './outcome';
import { askedWaitMs } from './retry-after';
import type { Policy } from './schema';
import type { Instant } from './time';

export type Verdict = 'success' | 'permanent' | 'failure';

export function verdictOf(policy: Policy, outcome: Outcome): Verdict {
  if (outcome.kind === 'unreachable' || outcome.unreadable) return 'failure';
  // A code outranks a class, so that a policy can except one status from the rest of its class.
  for (const entry of [String(outcome.status), `${Math.floor(outcome.status / 100)}xx`]) {
    if (policy.success.includes(entry)) return 'success';
    if (policy.permanent.includes(entry)) return 'permanent';
  }
  return 'failure';
}

export function maxAttempts(policy: Policy, kind: PendingDelivery['kind'] = 'message'): number {
  return kind === 'test' || kind === 'hook' ? 1 : policy.retry.waitsMs.length + 1;
}

/** When a delivery made at `createdAt` reaches the policy's ceiling. Null without one, and during a pause or a hold. */
export function ceilingAt(policy: Policy, health: Health, createdAt: Instant): Instant | null {
  if (policy.retry.ceilingMs === null || health.pausedAt !== null || isOnHold(policy)) return null;
  return clockStart(policy, health, createdAt) + policy.retry.ceilingMs;
}

/**
 * Whether an attempt sets its delivery's next state. A worker that has lost the lane is `fenced`.
 * A success is a fact whoever holds the lane, and outranks a cancel: to throw it away would be to send it again.
 */
export function attemptDecides(
  { status, reason }: { status: DeliveryStatus; reason: string | null },
  { succeeded, fenced }: { succeeded: boolean; fenced: boolean },
): boolean {
  if (status === 'pending') return succeeded || !fenced;
  return succeeded && status === 'dead' && reason === 'cancelled';
}

export type AfterAttempt =
  | { status: 'succeeded' }
  | { status: 'dead'; reason: DeadReason }
  | { status: 'pending'; track: PendingDelivery['track']; dueAt: Instant; reason: Delay };

/** What becomes of a delivery. Its `attemptCount` does not yet include this attempt, and `now` is the attempt's end. */
export function afterAttempt(
  policy: Policy,
  health: Health,
  delivery: Pick<PendingDelivery, 'kind' | 'track' | 'attemptCount' | 'attemptsBefore' | 'createdAt'>,
  outcome: Outcome,
  { now, random }: { now: Instant; random: () => number },
): AfterAttempt {
  const verdict = verdictOf(policy, outcome);
  if (verdict === 'success') return { status: 'succeeded' };
  if (isCancel(outcome)) return { status: 'dead', reason: 'cancelled' };
  if (verdict === 'permanent' || obeyedControl(policy, outcome) === 'abort-message') {
    return { status: 'dead', reason: 'rejected' };
  }

  const waitMs = policy.retry.waitsMs[delivery.attemptCount - (delivery.attemptsBefore ?? 0)];
  if (waitMs === undefined || maxAttempts(policy, delivery.kind) === 1) return { status: 'dead', reason: 'exhausted' };

  const backoffMs = Math.round(waitMs * (1 + policy.retry.jitter * (2 * random() - 1)));
  const askedMs = askedWaitMs(policy, outcome, now) ?? 0;
  const dueAt = now + Math.max(backoffMs, askedMs);
  if (dueAt > (ceilingAt(policy, health, delivery.createdAt) ?? Infinity)) return { status: 'dead', reason: 'expired' };

  const track = delivery.track === 'first' ? 'held' : delivery.track;
  return { status: 'pending', track, dueAt, reason: askedMs > backoffMs ? 'retry-after' : 'backoff' };
}
