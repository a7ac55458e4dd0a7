import { type Instant, SECOND_MS } from './time';

export const DEFAULT_CONCURRENCY = 16;
export const MAX_CONCURRENCY = 64;

export type Pace = { maxConcurrency: number; throttleRate: number | null; ordered: boolean };

/** The requests of the last second, oldest first, as `[when, how many]`. */
export type RecentSends = [Instant, number][];

/** A recovery leaves half of an endpoint's requests free, so that a live message never waits for one. */
export function recoveryShareOf(limit: number): number {
  return Math.ceil(limit / 2);
}

function withinSecond(recent: RecentSends, now: Instant): RecentSends {
  return recent.filter(([at]) => at > now - SECOND_MS);
}

/** How many more requests may start now, so that no span of one second holds more than the rate. */
export function rateAllowance({ throttleRate }: Pace, recent: RecentSends, now: Instant): number {
  if (throttleRate === null) return Infinity;
  return Math.max(0, throttleRate - withinSecond(recent, now).reduce((sum, [, count]) => sum + count, 0));
}

/** When a rate that is used up next allows a request. Null if it does now. */
export function rateFreesAt(pace: Pace, recent: RecentSends, now: Instant): Instant | null {
  return rateAllowance(pace, recent, now) > 0 ? null : (withinSecond(recent, now)[0]?.[0] ?? now) + SECOND_MS;
}

export function afterSends(pace: Pace, recent: RecentSends, count: number, now: Instant): RecentSends {
  if (pace.throttleRate === null) return [];
  return count === 0 ? recent : [...withinSecond(recent, now), [now, count]];
}
