import { afterFailedProbe, causeToOpen, countInWindow, opened } from './breaker';
import type { PendingDelivery } from './delivery';
import { obeyedControl } from './delivery-control';
import { disablesAt, type Health, type HealthStep } from './health';
import { abandonProbe, activate, clearFailures, disable, unchanged } from './health-commands';
import { isCancel, type Outcome, resultOf } from './outcome';
import { verdictOf } from './retry';
import { holdMs } from './retry-after';
import type { Policy } from './schema';
import type { Instant } from './time';

export type CountedAttempt = Pick<PendingDelivery, 'kind' | 'track'> & {
  outcome: Outcome;
  errorDetail: string | null;
  probe: boolean;
  /** Whether this attempt left its delivery dead. */
  died: boolean;
  /** The endpoint's URL was changed while the request was out. */
  oldUrl?: boolean;
};

function afterSuccess(policy: Policy, before: Health, { kind, oldUrl }: CountedAttempt, now: Instant): HealthStep {
  const disabledByPolicy = before.disabled !== null && before.disabled.reason !== 'manual';
  const reactivates = kind === 'test' && disabledByPolicy && policy.disable.testReactivates;
  const answered = { ...before, lastSuccessAt: now, confirmed: !oldUrl || before.confirmed };
  const { health, changes } = reactivates ? activate(answered) : clearFailures(answered, now);
  const breaker =
    health.breaker.state === 'closed'
      ? { ...health.breaker, window: countInWindow(policy.breaker, health.breaker.window, false, now) }
      : health.breaker;
  return { health: { ...health, breaker }, changes };
}

/** For deliveries that have just died, after an attempt or at their ceiling. */
export function healthAfterDeaths(policy: Policy, before: Health, deaths: number, now: Instant): HealthStep {
  if (before.disabled || deaths === 0) return unchanged(before);
  const health = { ...before, consecutiveDead: before.consecutiveDead + deaths };
  const tooMany = health.consecutiveDead >= (policy.disable.consecutiveDead ?? Infinity);
  return tooMany ? disable(health, 'consecutive-dead', now) : unchanged(health);
}

function breakerAfterFailure(policy: Policy, health: Health, attempt: CountedAttempt, now: Instant): HealthStep {
  const { breaker } = health;
  if (!policy.breaker) return attempt.probe ? abandonProbe(health) : unchanged(health);

  if (breaker.state !== 'closed') {
    if (!attempt.probe) return unchanged(health);
    const probed = { ...health, breaker: afterFailedProbe(policy.breaker, breaker, now) };
    return (disablesAt(policy, health) ?? Infinity) <= now ? disable(probed, 'open-too-long', now) : unchanged(probed);
  }

  // A receiver that limits its rate is up. Counting its 429s would lock it out just as it catches up.
  const limited = holdMs(policy, attempt.outcome, now) !== null;
  const window = limited ? breaker.window : countInWindow(policy.breaker, breaker.window, true, now);
  const cause = causeToOpen(policy.breaker, limited ? [] : window, health.consecutiveDead);
  if (!cause) return unchanged({ ...health, breaker: { ...breaker, window } });
  return { health: { ...health, breaker: opened(policy.breaker, cause, now) }, changes: [{ to: 'open', cause }] };
}

function afterFailure(policy: Policy, before: Health, attempt: CountedAttempt, now: Instant): HealthStep {
  const { kind, track, outcome } = attempt;
  const redeliveredPastBreaker = kind === 'message' && track === 'bypass' && before.breaker.state !== 'closed';
  if (kind === 'test' || redeliveredPastBreaker || before.disabled) return unchanged(before);

  const lastError = { at: now, result: resultOf(outcome), detail: attempt.errorDetail };
  if (attempt.oldUrl) {
    // It must neither lengthen the cooldown nor disable the new address, nor hide what that has answered.
    const marked: Health = { ...before, lastError: before.lastError ?? { ...lastError, oldUrl: true } };
    return attempt.probe ? abandonProbe(marked) : unchanged(marked);
  }

  const hold = holdMs(policy, outcome, now);
  const failed: Health = {
    ...before,
    failing: before.failing ?? { since: now, alerted: false },
    lastError,
    confirmed: false,
    heldUntil: hold === null ? before.heldUntil : Math.max(before.heldUntil, now + hold),
  };
  const counted = healthAfterDeaths(policy, failed, attempt.died && kind === 'message' ? 1 : 0, now);
  if (counted.health.disabled) return counted;
  if (policy.disable.onGone && outcome.kind === 'answered' && outcome.status === 410) {
    return disable(counted.health, 'gone', now);
  }
  return breakerAfterFailure(policy, counted.health, attempt, now);
}

/** What one attempt, ended at `now`, does to its endpoint's health. */
export function healthAfterAttempt(policy: Policy, before: Health, attempt: CountedAttempt, now: Instant): HealthStep {
  const { outcome } = attempt;
  if (isCancel(outcome)) return attempt.probe ? abandonProbe(before) : unchanged(before);
  const responsive = outcome.kind === 'answered' || (before.responsive && outcome.cause !== 'timeout');
  const health = responsive === before.responsive ? before : { ...before, responsive };
  if (attempt.kind === 'notice') return unchanged(health);
  const step = (verdictOf(policy, outcome) === 'success' ? afterSuccess : afterFailure)(policy, health, attempt, now);
  if (attempt.kind === 'test' || attempt.oldUrl || step.health.disabled || obeyedControl(policy, outcome) !== 'disable')
    return step;
  // The step's own changes go unannounced: a breaker that opens or closes at this instant is no news beside this.
  return disable(step.health, 'asked', now);
}
