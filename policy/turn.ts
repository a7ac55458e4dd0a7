import { capacityOf, limitOf } from './concurrency';
import { decide, type Decision, type PendingDelivery, skipsFirstAttempts } from './delivery';
import { type Health, isActive, nextProbeAt } from './health';
import { waitsForHold } from './hold';
import { type KeysOut, sideBySide } from './order';
import { type Pace, rateAllowance, rateFreesAt, type RecentSends, recoveryShareOf } from './pace';
import { inPriorityOrder } from './priority';
import { ceilingAt } from './retry';
import type { Policy } from './schema';
import { earliest, type Instant } from './time';

/** What a lane knows when it takes a turn. */
export type Situation<Delivery extends PendingDelivery> = {
  policy: Policy;
  health: Health;
  pace: Pace;
  recentSends: RecentSends;
  inFlight: { all: number; recoveries: number; keys: KeysOut };
  /** The first few of each track and priority, by due time and then age, without those in flight. */
  pending: Delivery[];
  /** The delivery to try, if the cooldown has passed and one is due. */
  probe: Delivery | null;
};

/** `hold` moves a lifecycle event off the track that an open breaker skips, so that it is looked at once. */
export type Unsent = Extract<Decision, { do: 'skip' | 'expire' }> | { do: 'hold' };

export type Turn<Delivery> = {
  send: Delivery[];
  /** Whether `send` is the breaker's probe. */
  probing: boolean;
  unsent: { delivery: Delivery; decision: Unsent }[];
};

/** The order of a situation's `pending`. Ids grow with time. */
export function byDueTimeThenAge<Delivery extends { id: string | number; dueAt: Instant }>(
  a: Delivery,
  b: Delivery,
): number {
  return a.dueAt - b.dueAt || (a.id < b.id ? -1 : 1);
}

/** What a lane does now. */
export function planTurn<Delivery extends PendingDelivery>(
  situation: Situation<Delivery>,
  now: Instant,
): Turn<Delivery> {
  const { policy, health, pace, inFlight, probe } = situation;
  const unsent: Turn<Delivery>['unsent'] = [];
  // In the order of going: redeliveries and notices, published deliveries, recovered ones.
  const [urgent, live, recoveries]: [Delivery[], Delivery[], Delivery[]] = [[], [], []];

  for (const delivery of situation.pending) {
    if (delivery.track === 'unplaced') continue;
    const decision = decide(policy, health, delivery, now);
    if (decision.do === 'skip' || decision.do === 'expire') {
      unsent.push({ delivery, decision });
    } else if (decision.do === 'wait') {
      const spared =
        delivery.track === 'first' && delivery.dueAt <= now && skipsFirstAttempts(policy, health, delivery.dueAt, now);
      if (spared) unsent.push({ delivery, decision: { do: 'hold' } });
    } else if (delivery.track === 'bypass') {
      urgent.push(delivery);
    } else if (delivery.track === 'recovery') {
      recoveries.push(delivery);
    } else {
      live.push(delivery);
    }
  }

  const limit = limitOf(policy, health, pace);
  const room = Math.max(0, Math.min(limit - inFlight.all, rateAllowance(pace, situation.recentSends, now)));
  // Ceilings come before the probe, which may itself have reached one.
  if (probe && room > 0 && unsent.length === 0 && (!pace.ordered || sideBySide([probe], inFlight.keys).length > 0))
    return { send: [probe], probing: true, unsent };
  const recoveryRoom = Math.max(0, recoveryShareOf(limit) - inFlight.recoveries);
  if (pace.ordered) {
    let recovered = 0;
    const send = sideBySide([...urgent, ...live, ...recoveries], inFlight.keys).filter(
      ({ track }) => track !== 'recovery' || ++recovered <= recoveryRoom,
    );
    return { send: send.slice(0, room), probing: false, unsent };
  }
  const place = capacityOf(health).place + inFlight.all + urgent.length;
  const recovered = inPriorityOrder(recoveries, place + live.length).slice(0, recoveryRoom);
  return { send: [...urgent, ...inPriorityOrder(live, place), ...recovered].slice(0, room), probing: false, unsent };
}

/** The next instant at which a turn could do what one cannot do now. Always ahead, so that a waiting lane never spins. */
export function nextWakeAt(situation: Situation<PendingDelivery>, now: Instant): Instant | null {
  const { policy, health, pace, pending } = situation;
  if (health.pausedAt !== null || pending.length === 0) return null;
  const instants = [health.heldUntil, rateFreesAt(pace, situation.recentSends, now)];
  for (const delivery of pending) {
    if (waitsForHold(policy, delivery)) continue;
    const { track, dueAt, createdAt } = delivery;
    if (health.breaker.state === 'closed' || track === 'bypass' || !isActive(health)) {
      instants.push(dueAt);
      continue;
    }
    const skippable = track === 'first' && policy.breaker?.whileOpen === 'skip';
    instants.push(
      ceilingAt(policy, health, createdAt),
      Math.max(dueAt, nextProbeAt(health) ?? 0),
      skippable ? dueAt : null,
    );
  }
  return earliest(...instants.filter((instant) => instant !== null && instant > now));
}
