import type { Track } from './delivery';
import type { Instant } from './time';

/** What makes a message the event that it is. Tags only filter lists, so they are no part of it. */
export type Event = { eventType: string; eventId: string | null; channels: string[]; orderingKey: string | null };

export type Difference =
  'other-event-type' | 'other-event-id' | 'other-payload' | 'other-channels' | 'other-ordering-key';

function sameSet(a: string[], b: string[]): boolean {
  return a.every((each) => b.includes(each)) && b.every((each) => a.includes(each));
}

/**
 * How an event differs from the first one published under its id, or null if it only repeats that one.
 * `teslim.publish` has this rule too, since it must raise inside its caller's transaction.
 */
export function differenceOf(first: Event, again: Event, { samePayload }: { samePayload: boolean }): Difference | null {
  if (first.eventType !== again.eventType) return 'other-event-type';
  if (again.eventId !== null && again.eventId !== first.eventId) return 'other-event-id';
  if (!samePayload) return 'other-payload';
  if (!sameSet(first.channels, again.channels)) return 'other-channels';
  return first.orderingKey === again.orderingKey ? null : 'other-ordering-key';
}

// Systems allow the two clicks of a double click this much time.
export const DOUBLE_CLICK_MS = 500;

/** Whether a Redeliver only repeats the click that has just sent this waiting copy, which failed in between. */
export function isDoubleClick(copy: { track: Track | null; lastAttemptAt?: Instant }, now: Instant): boolean {
  return copy.track === 'bypass' && now - (copy.lastAttemptAt ?? -Infinity) < DOUBLE_CLICK_MS;
}
