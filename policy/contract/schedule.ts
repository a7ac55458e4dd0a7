import { initialHealth } from '../health';
import { planOf } from '../plan';
import type { Policy } from '../schema';
import type { Instant } from '../time';

export type PlannedAttempt = { waitMs: number; at: Instant };

/** The attempts of a delivery that always fails at once, without jitter. A ceiling can make them fewer than the policy's. */
export function scheduleOf(policy: Policy): PlannedAttempt[] {
  const delivery = {
    kind: 'message',
    eventType: '',
    track: 'first',
    attemptCount: 0,
    createdAt: 0,
    dueAt: 0,
    reason: null,
  } as const;
  const { plannedAttempts } = planOf(policy, initialHealth, delivery, 0);
  return plannedAttempts.map(({ at }, index) => ({ at, waitMs: at - (plannedAttempts[index - 1]?.at ?? 0) }));
}
