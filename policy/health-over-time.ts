import { CLOSED } from './breaker';
import { disablesAt, FAILING_ALERT_AFTER_MS, type Health, type HealthStep, isActive } from './health';
import { disable, unchanged } from './health-commands';
import { isOnHold } from './hold';
import type { Policy } from './schema';
import { earliest, type Instant } from './time';

function stopsAt(policy: Policy, health: Health): Instant | null {
  return policy.disable.onTime ? disablesAt(policy, health) : null;
}

function pauseEndsAt(health: Health, retentionMs: number): Instant | null {
  return health.pausedAt === null || health.disabled ? null : health.pausedAt + retentionMs;
}

function failingAlertAt(policy: Policy, health: Health): Instant | null {
  const { failing } = health;
  if (!failing || failing.alerted || !isActive(health) || isOnHold(policy)) return null;
  return Math.max(failing.since, health.resumedAt, policy.holdEndsAt) + FAILING_ALERT_AFTER_MS;
}

/** When health will next change with no attempt made. */
export function healthChangesAt(policy: Policy, health: Health, retentionMs: number): Instant | null {
  return earliest(stopsAt(policy, health), pauseEndsAt(health, retentionMs), failingAlertAt(policy, health));
}

/** The next change that time alone, or a change of policy, has brought. With none, it returns the same `health`. */
export function healthAt(policy: Policy, health: Health, now: Instant, retentionMs: number): HealthStep {
  const { breaker, failing } = health;
  if (!policy.breaker && breaker.state !== 'closed' && !health.disabled) {
    const { since } = breaker;
    return {
      health: { ...health, breaker: CLOSED, unresolvedSince: since },
      changes: [{ to: 'closed', since, quiet: true }],
    };
  }
  if ((stopsAt(policy, health) ?? Infinity) <= now) return disable(health, 'open-too-long', now);
  if ((pauseEndsAt(health, retentionMs) ?? Infinity) <= now) return disable(health, 'paused-too-long', now);
  if (failing && (failingAlertAt(policy, health) ?? Infinity) <= now) {
    return {
      health: { ...health, failing: { ...failing, alerted: true } },
      changes: [{ to: 'failing', since: failing.since }],
    };
  }
  return unchanged(health);
}
