import { type Health, type HealthState, healthState, initialHealth } from '@/policy/health';

/** For `lanes: { create: newLane() }`, when an endpoint is made. */
export function newLane(): { health: Health; state: HealthState } {
  return { health: initialHealth, state: healthState(initialHealth) };
}
