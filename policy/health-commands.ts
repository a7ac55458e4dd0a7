import { CLOSED } from './breaker';
import { type DisabledReason, type Health, type HealthChange, type HealthStep, initialHealth } from './health';
import type { Instant } from './time';

export function unchanged(health: Health): HealthStep {
  return { health, changes: [] };
}

/** Ends a pause too: what waited is now skipped, so that it can be seen and recovered. */
export function disable(health: Health, reason: DisabledReason, now: Instant): HealthStep {
  if (health.disabled) return unchanged(health);
  return {
    health: { ...health, disabled: { at: now, reason }, pausedAt: null },
    changes: [{ to: 'disabled', reason }],
  };
}

type Mended = Extract<HealthChange, { to: 'closed' | 'enabled' | 'answering' }>;

/** The one change to announce when an endpoint's trouble is over, by the worst of that trouble. */
function mended({ disabled, breaker, failing, unresolvedSince }: Health): Mended[] {
  const openSince = breaker.state === 'closed' ? null : breaker.since;
  if (disabled) return [{ to: 'enabled', since: openSince ?? disabled.at }];
  if (openSince !== null) return [{ to: 'closed', since: openSince }];
  const since = unresolvedSince ?? (failing?.alerted ? failing.since : null);
  return since === null ? [] : [{ to: 'answering', since }];
}

/** Enables an endpoint and clears its health. A pause is its owner's wish rather than health, and stays. */
export function activate(before: Health): HealthStep {
  const { disabled, pausedAt, resumedAt, lastSuccessAt, mendedAt, confirmed, responsive } = before;
  // What waited at a disabled endpoint has been skipped. At any other it still waits.
  const behind = disabled ? undefined : before.behind;
  const health = { ...initialHealth, pausedAt, resumedAt, lastSuccessAt, mendedAt, behind, confirmed, responsive };
  const [change] = mended(before);
  if (!change) return unchanged(health);
  const troubled = disabled?.reason !== 'manual' || mended({ ...before, disabled: null }).length > 0;
  const proven = confirmed && (lastSuccessAt ?? 0) >= (disabled?.at ?? Infinity);
  if (troubled && proven) return { health, changes: [change] };
  return {
    health: troubled ? { ...health, unresolvedSince: change.since } : health,
    changes: [{ ...change, quiet: true }],
  };
}

/** Clears what a success clears. A disabled endpoint stays as it is, and keeps the story of how it came to be so. */
export function clearFailures(health: Health, now: Instant): HealthStep {
  if (health.disabled) return unchanged(health);
  const breaker = health.breaker.state === 'closed' ? health.breaker : CLOSED;
  const changes = mended(health);
  const mendedAt = changes.length > 0 ? now : health.mendedAt;
  const cleared = { breaker, consecutiveDead: 0, failing: null, unresolvedSince: undefined, mendedAt };
  return { health: Object.assign({}, health, cleared), changes };
}

export function pause(health: Health, now: Instant): HealthStep {
  if (health.pausedAt !== null) return unchanged(health);
  return { health: { ...health, pausedAt: now }, changes: [{ to: 'paused' }] };
}

export function resume(health: Health, now: Instant): HealthStep {
  if (health.pausedAt === null) return unchanged(health);
  return { health: { ...health, pausedAt: null, resumedAt: now }, changes: [{ to: 'resumed' }] };
}

/** Retry now, for a whole endpoint: ends the cooldown and a 429's hold. */
export function hasten(health: Health, now: Instant): HealthStep {
  const { breaker } = health;
  const hastened = breaker.state === 'open' ? { ...breaker, probeAt: Math.min(breaker.probeAt, now) } : breaker;
  return unchanged({ ...health, breaker: hastened, heldUntil: 0 });
}

/** What is known of the old address says nothing of the new one, which is tried at once. */
export function changeUrl(health: Health, now: Instant): HealthStep {
  const lastError = health.lastError && ({ ...health.lastError, oldUrl: true } as const);
  return hasten({ ...health, lastError, confirmed: false, capacity: undefined }, now);
}

export function startProbe(health: Health, now: Instant): HealthStep {
  if (health.breaker.state !== 'open') return unchanged(health);
  return unchanged({ ...health, breaker: { ...health.breaker, state: 'half-open', probeAt: now } });
}

/** For a probe that a fault of Teslim's own cut short. It was no attempt, so another is due at once. */
export function abandonProbe(health: Health): HealthStep {
  if (health.breaker.state !== 'half-open') return unchanged(health);
  return unchanged({ ...health, breaker: { ...health.breaker, state: 'open' } });
}

/** Whether Resume has come too late: the pause has become a disable, which only Activate ends. */
export function pauseBecameDisable({ disabled }: Health): boolean {
  return disabled?.reason === 'paused-too-long';
}
