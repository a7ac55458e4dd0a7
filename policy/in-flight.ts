import { decide, type PendingDelivery } from './delivery';
import { type Health, isActive } from './health';
import { concurrencyOf, type Pace, recoveryConcurrencyOf } from './pace';
import type { Policy } from './schema';
import type { Instant } from './time';

type Lane = { policy: Policy; health: Health; pace: Pace };

/**
 * Which requests are out at an endpoint that a worker holds. Starting one writes nothing, but a worker holds a lane only
 * while it sends, and sends in a known order. Where that leaves a doubt, a delivery is not counted.
 * `due` has the first of each track by due time and then age, without those that wait behind another in order.
 */
export function inFlightAmong<Delivery extends PendingDelivery>(
  { policy, health, pace }: Lane,
  due: Delivery[],
  now: Instant,
): Delivery[] {
  const { breaker } = health;
  const placed = due.filter(({ track }) => track !== 'unplaced');
  const candidates =
    breaker.state === 'half-open' && isActive(health)
      ? placed.filter(({ track, dueAt }) => track !== 'bypass' && dueAt <= breaker.probeAt)
      : [];
  const probe = candidates.length === 1 ? candidates : [];

  let recoveries = 0;
  const sendable = placed.filter(
    (delivery) =>
      decide(policy, health, delivery, now).do === 'send' &&
      (delivery.track !== 'recovery' || ++recoveries <= recoveryConcurrencyOf(pace)),
  );
  // How many an endpoint has earned since a timeout, or has left of its rate, is known only to the worker.
  const certain = health.responsive && pace.throttleRate === null ? concurrencyOf(pace) : 1;
  return [...probe, ...sendable].slice(0, certain);
}
