import type { PendingDelivery } from './delivery';
import { type Health, healthState, type HealthStep } from './health';
import { unchanged } from './health-commands';
import { earliest, type Instant, MINUTE_MS } from './time';

export const BEHIND_AFTER_MS = 15 * MINUTE_MS;

// A lane must have seen the wait for this long. After Teslim itself was down, whoever catches up at once hears nothing.
const WATCHED_MS = MINUTE_MS;

// Far below the limit, so that an endpoint which hovers around it is reported once.
const CAUGHT_UP_MS = MINUTE_MS;

/** The first of each of a lane's tracks are enough. Those in flight wait no longer. */
type Waiting = Pick<PendingDelivery, 'dueAt'>[];

function oldestDueAt(waiting: Waiting): Instant {
  return waiting.reduce((oldest, { dueAt }) => Math.min(oldest, dueAt), Infinity);
}

/** Time spent paused, on hold, waiting for Teslim's own proxy, or in a trouble that people were told of, is not counted. */
function changesAt({ behind, resumedAt, mendedAt = 0 }: Health, dueAt: Instant, excusedUntil: Instant): Instant {
  const limitAt = Math.max(dueAt, resumedAt, mendedAt, excusedUntil) + BEHIND_AFTER_MS;
  if (!behind) return limitAt - WATCHED_MS;
  return behind.alerted ? Infinity : Math.max(limitAt, behind.seenAt + WATCHED_MS);
}

/** Whether an endpoint that is not failing has fallen behind, or caught up. With no news, it returns the same `health`. */
export function behindAt(
  health: Health,
  waiting: Waiting,
  now: Instant,
  holdEndsAt = 0,
  proxyFailedAt = 0,
): HealthStep {
  if (healthState(health) !== 'healthy') return unchanged(health);
  const { behind } = health;
  const dueAt = oldestDueAt(waiting);
  if (behind && now - dueAt < CAUGHT_UP_MS) {
    const changes: HealthStep['changes'] = behind.alerted ? [{ to: 'caught-up', since: behind.since }] : [];
    return { health: { ...health, behind: undefined }, changes };
  }
  if (changesAt(health, dueAt, Math.max(holdEndsAt, proxyFailedAt)) > now) return unchanged(health);
  return {
    health: { ...health, behind: { since: dueAt, seenAt: now, alerted: behind !== undefined } },
    changes: behind ? [{ to: 'behind', since: dueAt }] : [],
  };
}

/** When to ask `behindAt` again. Always ahead, and null for an endpoint that keeps up and has nothing due. */
export function behindChangesAt(
  health: Health,
  waiting: Waiting,
  now: Instant,
  holdEndsAt = 0,
  proxyFailedAt = 0,
): Instant | null {
  if (healthState(health) !== 'healthy' || holdEndsAt === Infinity) return null;
  const dueAt = oldestDueAt(waiting);
  const at = dueAt <= now ? changesAt(health, dueAt, Math.max(holdEndsAt, proxyFailedAt)) : Infinity;
  // One that is behind looks again even with nothing left, or nobody would hear that it has caught up.
  return earliest(at > now && at < Infinity ? at : null, health.behind ? now + CAUGHT_UP_MS : null);
}
