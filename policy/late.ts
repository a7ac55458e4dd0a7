import type { PendingDelivery } from './delivery';
import { type Health, healthState } from './health';
import type { Policy } from './schema';
import { type Instant, SECOND_MS } from './time';

export type WaitingLane = {
  policy: Policy;
  health: Health;
  throttled: boolean;
  /** Of the last request that its rate has counted. */
  sentAt: Instant;
  /** When it was last edited, or changed its state. That may have freed what waited. */
  changedAt: Instant;
  /** Whether a live worker has it. */
  taken: boolean;
  /** Of the first delivery that its order lets go. */
  dueAt: Instant;
};

/**
 * From when Teslim is late at an endpoint: a delivery may go, and nothing has been done. Infinity while the wait is the
 * receiver's or a person's. A deep backlog that moves is not late, since each answer starts the count again.
 */
export function lateFrom({ policy, health, throttled, sentAt, changedAt, taken, dueAt }: WaitingLane): Instant {
  const state = healthState(health);
  // Requests to receivers that hang share a part of a worker's budget, and so wait for each other.
  if (state !== 'healthy' && (state !== 'failing' || taken)) return Infinity;
  const answeredAt = Math.max(health.lastSuccessAt ?? 0, health.lastError?.at ?? 0, sentAt);
  const freeAt = Math.max(health.heldUntil, changedAt, policy.holdEndsAt, policy.appliesSince);
  const mayGoAt = Math.max(dueAt, freeAt, answeredAt + (throttled ? SECOND_MS : 0));
  // A request may be out, and the time until its deadline is the receiver's.
  return taken ? mayGoAt + policy.timeoutMs : mayGoAt;
}

/** Whether its next attempt is a published message's first. A copy that a person has asked for is none. */
export function isFirstAttempt({ kind, track, attemptCount }: PendingDelivery): boolean {
  return kind === 'message' && attemptCount === 0 && (track === 'first' || track === 'held');
}
