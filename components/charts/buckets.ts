import type { ChartRowOut, TotalsOut } from '@/api/schemas/insights';
import { HOUR_MS, type Instant } from '@/policy/time';

export const RANGES = ['24h', '7d', '30d'] as const;
export type Range = (typeof RANGES)[number];

export interface Bucket {
  start: Instant;
  end: Instant;
  rows: ChartRowOut[];
}

/**
 * Where a range's buckets begin, and where the last one ends, in the zone that the program runs in. Days and quarters
 * of a day come from the calendar, since one may be an hour longer or shorter.
 */
export function edgesOf(range: Range, now: Instant): Instant[] {
  const date = new Date(now);
  const [year, month, day, hour] = [date.getFullYear(), date.getMonth(), date.getDate(), date.getHours()];
  const series = (count: number, edge: (offset: number) => Instant): Instant[] =>
    Array.from({ length: count + 1 }, (_, index) => edge(index - count + 1));
  switch (range) {
    case '24h': {
      const intoHourMs = (date.getMinutes() * 60 + date.getSeconds()) * 1000 + date.getMilliseconds();
      return series(24, (offset) => now - intoHourMs + offset * HOUR_MS);
    }
    case '7d':
      return series(28, (offset) => new Date(year, month, day, hour - (hour % 6) + 6 * offset).getTime());
    case '30d':
      return series(30, (offset) => new Date(year, month, day + offset).getTime());
  }
}

/** The shortest range that reaches back to an instant. */
export function rangeHolding(at: Instant, now: Instant): Range {
  return RANGES.find((range) => (edgesOf(range, now)[0] ?? now) <= at) ?? '30d';
}

export function fillBuckets(edges: Instant[], rows: ChartRowOut[]): Bucket[] {
  const buckets = edges.slice(1).map((end, index): Bucket => ({ start: edges[index] ?? end, end, rows: [] }));
  for (const row of rows) {
    const at = Date.parse(row.at);
    buckets.find(({ start, end }) => start <= at && at < end)?.rows.push(row);
  }
  return buckets;
}

export function sumOf(rows: TotalsOut[], field: Exclude<keyof TotalsOut, 'maxMs'>): number {
  return rows.reduce((sum, row) => sum + row[field], 0);
}

export type ResultGroup = 'succeeded' | 'other' | 'client' | 'server' | 'silent';

export interface ResultCount {
  result: string;
  group: ResultGroup;
  count: number;
}

function groupOfFailure(result: string): ResultGroup {
  if (!/^\d/.test(result)) return 'silent';
  return result.startsWith('5') ? 'server' : result.startsWith('4') ? 'client' : 'other';
}

/** Attempts by result, most first. One code may stand twice: a 204 succeeds under one policy and fails under another. */
export function countResults(rows: ChartRowOut[]): ResultCount[] {
  const counts = new Map<string, ResultCount>();
  const add = (result: string, group: ResultGroup, count: number): void => {
    const key = `${result} ${group}`;
    if (count > 0) counts.set(key, { result, group, count: count + (counts.get(key)?.count ?? 0) });
  };
  for (const { result, attempts, failures } of rows) {
    add(result, 'succeeded', attempts - failures);
    add(result, groupOfFailure(result), failures);
  }
  return [...counts.values()].sort((a, b) => b.count - a.count);
}
