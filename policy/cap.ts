import { decide, isLifecycle, type PendingDelivery, type SkipReason } from './delivery';
import type { Health } from './health';
import { matchesAny } from './patterns';
import type { CapClass, Policy } from './schema';
import { type Instant, MINUTE_MS } from './time';

/** Places are taken first-free, so a count from the start of the current minute says where every one of them lies. */
export type Places = { minuteStart: Instant; taken: number; throttledAt: Instant | null };

/** An application's places, by class. */
export type CapLedger = Record<string, Places>;

export type Placing =
  | { status: 'pending'; dueAt: Instant }
  | { status: 'skipped'; reason: SkipReason }
  /** `announce` is true for at most one drop of a class in a minute. */
  | { status: 'dropped'; capClass: CapClass; capCount: number; announce: boolean };

/** A class's places as they stand at `at`, without those of the minutes that have passed. */
export function placesAt(capClass: CapClass, ledger: CapLedger, at: Instant): Places {
  const places = Object.hasOwn(ledger, capClass.name) ? ledger[capClass.name] : undefined;
  if (!places) return { minuteStart: at, taken: 0, throttledAt: null };
  const minutesPassed = Math.max(0, Math.floor((at - places.minuteStart) / MINUTE_MS));
  const taken = places.taken - minutesPassed * capClass.perMinute;
  if (taken <= 0) return { ...places, minuteStart: at, taken: 0 };
  return { ...places, minuteStart: places.minuteStart + minutesPassed * MINUTE_MS, taken };
}

/** Gives a new delivery its place. Call it in the order of publishing, across all of the application's endpoints. */
export function place(
  appPolicy: Policy,
  ledger: CapLedger,
  endpoint: { policy: Policy; health: Health },
  delivery: PendingDelivery,
  now: Instant,
): { ledger: CapLedger; placing: Placing } {
  const decision = decide(endpoint.policy, endpoint.health, delivery, now);
  if (decision.do === 'skip') return { ledger, placing: { status: 'skipped', reason: decision.reason } };

  const { eventType, createdAt } = delivery;
  const capClass = appPolicy.cap?.classes.find(({ types }) => matchesAny(types, eventType));
  if (!appPolicy.cap || !capClass || isLifecycle(appPolicy, eventType)) {
    return { ledger, placing: { status: 'pending', dueAt: createdAt } };
  }

  const places = placesAt(capClass, ledger, createdAt);
  const minutesAhead = Math.floor(places.taken / capClass.perMinute);
  const dueAt = minutesAhead === 0 ? createdAt : places.minuteStart + minutesAhead * MINUTE_MS;
  if (dueAt - createdAt <= appPolicy.cap.maxDelayMs) {
    return {
      ledger: { ...ledger, [capClass.name]: { ...places, taken: places.taken + 1 } },
      placing: { status: 'pending', dueAt },
    };
  }

  const announce = places.throttledAt === null || createdAt - places.throttledAt >= MINUTE_MS;
  return {
    ledger: announce ? { ...ledger, [capClass.name]: { ...places, throttledAt: createdAt } } : ledger,
    placing: { status: 'dropped', capClass, capCount: places.taken, announce },
  };
}
