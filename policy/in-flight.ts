import { limitOf } from './concurrency';
import { decide, type PendingDelivery } from './delivery';
import { type Health, isActive } from './health';
import { isBehindInOrder, sideBySide } from './order';
import { type Pace, recoveryShareOf } from './pace';
import type { Policy } from './schema';
import type { Instant } from './time';

type Lane = { policy: Policy; health: Health; pace: Pace };

/**
 * Which requests are out at an endpoint that a worker holds. Starting one writes nothing, but a worker holds a lane only
 * while it sends, and sends in a known order. Where that leaves a doubt, a delivery is not counted.
 * `due` has the first of each track by due time and then age.
 */
export function inFlightAmong<Delivery extends PendingDelivery>(
  { policy, health, pace }: Lane,
  due: Delivery[],
  now: Instant,
): Delivery[] {
  const { breaker } = health;
  const placed = due.filter((delivery) => delivery.track !== 'unplaced' && !isBehindInOrder(delivery));
  const candidates =
    breaker.state === 'half-open' && isActive(health)
      ? placed.filter(({ track, dueAt }) => track !== 'bypass' && dueAt <= breaker.probeAt)
      : [];
  const probe = candidates.length === 1 ? candidates : [];

  const limit = limitOf(policy, health, pace);
  let recoveries = 0;
  const allowed = placed.filter((delivery) => decide(policy, health, delivery, now).do === 'send');
  const sendable = (pace.ordered ? sideBySide(allowed, []) : allowed).filter(
    ({ track }) => track !== 'recovery' || ++recoveries <= recoveryShareOf(limit),
  );
  // What an endpoint has left of its rate is known only to the worker, and so is which priorities it has lately served.
  if (!pace.ordered && sendable.length > limit && new Set(sendable.map(({ priority }) => priority)).size > 1)
    return probe;
  const certain = pace.throttleRate === null ? limit : 1;
  return [...probe, ...sendable].slice(0, certain);
}
