import { type Health, isActive, probeIsDue } from './health';
import { isOnHold, waitsForHold } from './hold';
import { isBehindInOrder, type Place } from './order';
import { matchesAny } from './patterns';
import type { Priority } from './priority';
import { ceilingAt } from './retry';
import type { Policy } from './schema';
import type { Instant } from './time';

export const DELIVERY_KINDS = ['message', 'notice', 'test', 'hook'] as const;
export const DELIVERY_STATUSES = ['pending', 'succeeded', 'dead', 'skipped', 'dropped'] as const;
export const DEAD_REASONS = ['exhausted', 'rejected', 'expired', 'cancelled'] as const;
export const SKIP_REASONS = ['open', 'half-open', 'disabled', 'proxy', 'fault'] as const;
export const WAITING_FOR = [
  'turn',
  'backoff',
  'retry-after',
  'cap',
  'rate',
  'order',
  'breaker',
  'pause',
  'hold',
] as const;

export type DeliveryKind = (typeof DELIVERY_KINDS)[number];
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];
export type DeadReason = (typeof DEAD_REASONS)[number];
export type SkipReason = (typeof SKIP_REASONS)[number];
export type WaitingFor = (typeof WAITING_FOR)[number];

/** What put a delivery's due time ahead. */
export type Delay = Extract<WaitingFor, 'backoff' | 'retry-after' | 'cap'>;

/**
 * The line in which a pending delivery waits, which fixes what a breaker does to it.
 * - `unplaced`: published under a cap, and not yet given its place.
 * - `first`: published and never tried. The only track that a breaker skips.
 * - `held`: published and either in retry, or a lifecycle event that an open breaker let wait.
 * - `recovery`: made by Recover. It waits for the breaker, and behind the two above.
 * - `bypass`: a redelivery or a notice, which the breaker does not stop.
 * - `probe`: a gate call that `failMode` has answered, kept in case the breaker has no other probe.
 */
export const TRACKS = ['unplaced', 'first', 'held', 'recovery', 'bypass', 'probe'] as const;
export type Track = (typeof TRACKS)[number];

export type PendingDelivery = {
  kind: DeliveryKind;
  eventType: string;
  track: Track;
  /** Its type's, when it was made. Absent is `normal`. */
  priority?: Priority;
  attemptCount: number;
  /** Of those, the ones before it was last sent by hand, which starts the policy's retries again. */
  attemptsBefore?: number;
  createdAt: Instant;
  dueAt: Instant;
  reason: Delay | null;
  /** Only at an ordered endpoint. */
  place?: Place | null;
};

export type Decision =
  { do: 'send' } | { do: 'wait'; for: WaitingFor } | { do: 'skip'; reason: SkipReason } | { do: 'expire' };

export function isLifecycle(policy: Policy, eventType: string): boolean {
  return matchesAny(policy.lifecycle, eventType);
}

/** Whether deliveries that are due by `dueAt` for their first attempt are skipped, lifecycle events aside. */
export function skipsFirstAttempts(policy: Policy, health: Health, dueAt: Instant, now: Instant): boolean {
  const { breaker } = health;
  if (policy.breaker?.whileOpen !== 'skip' || breaker.state === 'closed' || !isActive(health) || isOnHold(policy))
    return false;
  // The probe goes before the other deliveries that are due with it, so those wait for its result.
  return breaker.state === 'open' ? !probeIsDue(health, now) : dueAt > breaker.probeAt;
}

/** Whether it can go only as a probe, or after one has succeeded. */
export function isBehindBreaker(health: Health, { track }: Pick<PendingDelivery, 'track'>): boolean {
  return health.breaker.state !== 'closed' && track !== 'bypass';
}

/** What to do with a pending delivery now. Choosing the probe, and the endpoint's pace, come on top of this. */
export function decide(policy: Policy, health: Health, delivery: PendingDelivery, now: Instant): Decision {
  const { track, dueAt } = delivery;
  const { disabled, breaker } = health;
  if (disabled && (delivery.kind !== 'notice' || disabled.reason === 'manual'))
    return { do: 'skip', reason: 'disabled' };
  if (track === 'probe')
    return probeIsDue(health, now) ? { do: 'wait', for: 'breaker' } : { do: 'skip', reason: 'open' };
  if (waitsForHold(policy, delivery)) return { do: 'wait', for: 'hold' };
  if (health.pausedAt !== null) return { do: 'wait', for: 'pause' };

  const blocked = isBehindBreaker(health, delivery);
  if (blocked && (ceilingAt(policy, health, delivery.createdAt) ?? Infinity) <= now) return { do: 'expire' };
  if (dueAt > now) return { do: 'wait', for: blocked ? 'breaker' : (delivery.reason ?? 'turn') };

  if (blocked) {
    const untried = track === 'first' || track === 'unplaced';
    const skipped =
      untried && skipsFirstAttempts(policy, health, dueAt, now) && !isLifecycle(policy, delivery.eventType);
    return skipped
      ? { do: 'skip', reason: breaker.state === 'open' ? 'open' : 'half-open' }
      : { do: 'wait', for: 'breaker' };
  }
  return health.heldUntil > now ? { do: 'wait', for: 'retry-after' } : { do: 'send' };
}

/** Why a pending delivery has not gone. */
export function waitingFor(
  policy: Policy,
  health: Health,
  delivery: PendingDelivery,
  { now, throttled }: { now: Instant; throttled: boolean },
): WaitingFor {
  const decision = decide(policy, health, delivery, now);
  if (decision.do === 'wait') return decision.for;
  if (isBehindInOrder(delivery)) return 'order';
  return throttled ? 'rate' : 'turn';
}
