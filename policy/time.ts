/** Milliseconds since 1970, or since the start of a simulation. */
export type Instant = number;

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

export const DURATION_FORM = 'a number and a unit (ms, s, m, h or d), such as "90s" or "1.5h"';

/** Whole milliseconds, or null for text that is no duration. */
export function parseDuration(text: string): number | null {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|\.\d+) *([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  if (!Object.hasOwn(UNIT_MS, unit)) return null;
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN));
  return Number.isSafeInteger(ms) ? ms : null;
}

/** The first of the instants that exist. Infinity never comes, and a timer for it would ring at once. */
export function earliest(...instants: (Instant | null | undefined)[]): Instant | null {
  let first = Infinity;
  for (const instant of instants) if (instant != null && instant < first) first = instant;
  return first === Infinity ? null : first;
}
