import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS } from './time';

export const DEFAULT_RETENTION_MS = 30 * DAY_MS;
export const SHORTEST_RETENTION_MS = HOUR_MS;

/** In the largest unit that keeps it whole, as a setting is written. */
export function retentionText(ms: number): string {
  const units = [
    [DAY_MS, 'd'],
    [HOUR_MS, 'h'],
    [MINUTE_MS, 'm'],
    [1, 'ms'],
  ] as const;
  const [unitMs, unit] = units.find(([each]) => ms % each === 0) ?? units[3];
  return `${ms / unitMs}${unit}`;
}

/** Deliveries that failed before this are near enough to their deletion for people to be told. */
export function expiringBefore(retentionMs: number, now: Instant): Instant {
  // Three days outlast a weekend.
  return now - retentionMs + Math.min(3 * DAY_MS, retentionMs / 4);
}

/**
 * What a starting process does about the retention: `store` a value, `keep` what is there, or `refuse` to start.
 * `keptMs` is the age of the oldest finished data. Release 0.1 stored no retention, so only that tells of a longer one.
 */
export function retentionAtStart(facts: {
  askedMs?: number;
  storedMs: number | null;
  keptMs: number;
}): { do: 'store'; ms: number } | { do: 'keep' | 'refuse' } {
  const { askedMs, storedMs, keptMs } = facts;
  if (storedMs !== null) {
    if (askedMs === undefined || askedMs === storedMs) return { do: 'keep' };
    return askedMs > storedMs ? { do: 'store', ms: askedMs } : { do: 'refuse' };
  }
  const ms = askedMs ?? DEFAULT_RETENTION_MS;
  // The last pass of the retention is known only to the day.
  if (keptMs <= ms + DAY_MS) return { do: 'store', ms };
  return { do: askedMs === undefined ? 'keep' : 'refuse' };
}
