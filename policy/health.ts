import { type Breaker, type BreakerCause, CLOSED } from './breaker';
import type { Capacity } from './concurrency';
import { isOnHold } from './hold';
import type { Policy } from './schema';
import { type Instant, MINUTE_MS } from './time';

export const HEALTH_STATES = ['healthy', 'failing', 'open', 'half-open', 'paused', 'disabled'] as const;
export const DISABLED_REASONS = [
  'open-too-long',
  'consecutive-dead',
  'gone',
  'asked',
  'paused-too-long',
  'manual',
] as const;

export type HealthState = (typeof HEALTH_STATES)[number];
export type DisabledReason = (typeof DISABLED_REASONS)[number];

/** A quiet endpoint may never trip a breaker, so people hear of any that has failed for this long. */
export const FAILING_ALERT_AFTER_MS = 15 * MINUTE_MS;

export type LastError = {
  at: Instant;
  /** A status code or a `Cause`. */
  result: string;
  detail: string | null;
  /** Set when it came from a URL that the endpoint no longer has. */
  oldUrl?: true;
};

export type Health = {
  breaker: Breaker;
  consecutiveDead: number;
  disabled: { at: Instant; reason: DisabledReason } | null;
  pausedAt: Instant | null;
  resumedAt: Instant;
  /** A 429 holds the whole endpoint until then. */
  heldUntil: Instant;
  /** The run of failed attempts that no success has ended yet. */
  failing: { since: Instant; alerted: boolean } | null;
  lastError: LastError | null;
  lastSuccessAt: Instant | null;
  /** When a trouble began that people were told of, and that was cleared with no success. The next success tells them. */
  unresolvedSince?: Instant;
  /** When a success last ended such a trouble, or closed the breaker. */
  mendedAt?: Instant;
  /** Set while due deliveries wait too long: the oldest has been due `since`, and its lane saw so at `seenAt`. */
  behind?: { since: Instant; seenAt: Instant; alerted: boolean };
  /** Whether its last counted attempt succeeded, at the URL that it has now. */
  confirmed: boolean;
  /** False until it first answers, and again after a timeout. Such endpoints share half of a worker's requests. */
  responsive: boolean;
  /** Absent until a request of its lane has ended, and again after Activate or a change of URL. */
  capacity?: Capacity;
};

/**
 * What people and receivers are told of. `since` is when the trouble that has just ended began.
 * A `quiet` end sends no alert: there was no trouble, or nothing shows yet that it is over.
 */
export type HealthChange =
  | { to: 'open'; cause: BreakerCause }
  | { to: 'closed' | 'enabled' | 'answering'; since: Instant; quiet?: true }
  | { to: 'disabled'; reason: DisabledReason }
  | { to: 'failing' | 'behind' | 'caught-up'; since: Instant }
  | { to: 'paused' | 'resumed' };

export type HealthStep = { health: Health; changes: HealthChange[] };

export const initialHealth: Health = {
  breaker: CLOSED,
  consecutiveDead: 0,
  disabled: null,
  pausedAt: null,
  resumedAt: 0,
  heldUntil: 0,
  failing: null,
  lastError: null,
  lastSuccessAt: null,
  confirmed: false,
  responsive: false,
};

export function healthState(health: Health): HealthState {
  if (health.disabled) return 'disabled';
  if (health.pausedAt !== null) return 'paused';
  if (health.breaker.state !== 'closed') return health.breaker.state;
  return health.failing ? 'failing' : 'healthy';
}

/** Whether it is neither disabled nor paused. */
export function isActive(health: Health): boolean {
  return !health.disabled && health.pausedAt === null;
}

/** Where a clock that began at `instant` now counts from: a resume, the end of a hold and a change of policy each restart it. */
export function clockStart(policy: Policy, health: Health, instant: Instant): Instant {
  return Math.max(instant, health.resumedAt, policy.appliesSince, policy.holdEndsAt);
}

/** When the breaker will have been open for the policy's `openFor`. */
export function disablesAt(policy: Policy, health: Health): Instant | null {
  const { openForMs } = policy.disable;
  if (openForMs === null || health.breaker.state === 'closed' || !isActive(health) || isOnHold(policy)) return null;
  return clockStart(policy, health, health.breaker.since) + openForMs;
}

/** When the next probe may go. Null while none is to come, or one is in flight. */
export function nextProbeAt(health: Health): Instant | null {
  return health.breaker.state === 'open' && isActive(health)
    ? Math.max(health.breaker.probeAt, health.heldUntil)
    : null;
}

/** A probe is a due delivery, so it waits for the first of them too. Null while there is none to send. */
export function probeGoesAt(health: Health, firstDueAt: Instant | null): Instant | null {
  const mayAt = nextProbeAt(health);
  return mayAt === null || firstDueAt === null ? null : Math.max(mayAt, firstDueAt);
}

/** What holds back the deliveries of an enabled endpoint, however due they are. */
export function blockedBy({ policy, health }: { policy: Policy; health: Health }): 'hold' | 'pause' | 'breaker' | null {
  if (isOnHold(policy)) return 'hold';
  if (health.pausedAt !== null) return 'pause';
  return health.breaker.state === 'closed' ? null : 'breaker';
}

export function probeIsDue(health: Health, now: Instant): boolean {
  return (nextProbeAt(health) ?? Infinity) <= now;
}

export type HealthDescription = {
  state: HealthState;
  confirmed: boolean;
  /** When that state began. Null while healthy. */
  since: Instant | null;
  consecutiveDead: number;
  breakerCause: BreakerCause | null;
  nextProbeAt: Instant | null;
  disablesAt: Instant | null;
  disabledReason: DisabledReason | null;
  lastError: (Omit<LastError, 'oldUrl'> & { oldUrl: boolean }) | null;
  lastSuccessAt: Instant | null;
};

export function describeLastError({ lastError }: Health): HealthDescription['lastError'] {
  return lastError && { oldUrl: false, ...lastError };
}

export function describeHealth(policy: Policy, health: Health): HealthDescription {
  const opening = health.breaker.state === 'closed' ? null : health.breaker;
  return {
    state: healthState(health),
    confirmed: health.confirmed,
    since: health.disabled?.at ?? health.pausedAt ?? opening?.since ?? health.failing?.since ?? null,
    consecutiveDead: health.consecutiveDead,
    breakerCause: opening?.cause ?? null,
    nextProbeAt: isOnHold(policy) ? null : nextProbeAt(health),
    disablesAt: disablesAt(policy, health),
    disabledReason: health.disabled?.reason ?? null,
    lastError: describeLastError(health),
    lastSuccessAt: health.lastSuccessAt,
  };
}

export type Threshold =
  | { of: 'consecutive-dead'; count: number }
  | { of: 'open-too-long'; ms: number }
  | { of: 'failure-rate'; rate: number; minAttempts: number; ms: number };

/** The limit that the policy sets on what has disabled an endpoint, or else opened its breaker. */
export function thresholdOf({ disable, breaker: rule }: Policy, { disabled, breaker }: Health): Threshold | null {
  const of = disabled?.reason ?? (breaker.state === 'closed' ? null : breaker.cause);
  const count = (disabled ? disable : rule)?.consecutiveDead;
  if (of === 'consecutive-dead' && count) return { of, count };
  if (of === 'open-too-long' && disable.openForMs !== null) return { of, ms: disable.openForMs };
  if (of !== 'failure-rate' || !rule?.window) return null;
  return { of, rate: rule.window.failureRate, minAttempts: rule.window.minAttempts, ms: rule.window.lengthMs };
}
