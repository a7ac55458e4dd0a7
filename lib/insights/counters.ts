import type { Sql } from '@/lib/base/db/database';
import { BUCKET_MS, bucketOf, type Counts } from '@/lib/engine/state/counters';
import type { EndpointKey } from '@/lib/engine/state/lock';
import type { Instant } from '@/policy/time';

export type Period = { after: Instant; before: Instant };

const SUMS = `
  coalesce(sum(attempts), 0)::float8 as attempts, coalesce(sum(failures), 0)::float8 as failures,
  coalesce(sum(total_ms), 0)::float8 as "totalMs", coalesce(max(max_ms), 0) as "maxMs",
  coalesce(sum(succeeded), 0)::float8 as succeeded, coalesce(sum(first_try), 0)::float8 as "firstTry",
  coalesce(sum(dead), 0)::float8 as dead, coalesce(sum(skipped), 0)::float8 as skipped,
  coalesce(sum(dropped), 0)::float8 as dropped, coalesce(sum(delivered), 0)::float8 as delivered,
  coalesce(sum(greatest(missed, 0)), 0)::float8 as missed
  from teslim.counter where app_id = $4 and endpoint_id = any($1::text[]) and bucket >= $2 and bucket < $3`;

const TOTALS = `select ${SUMS}`;
const BY_RESULT = `select bucket as at, result, ${SUMS} group by bucket, result order by bucket, result`;
const BY_HOUR = `
  select endpoint_id as "endpointId", floor(extract(epoch from bucket - $2::timestamptz) / 3600)::int as hour, ${SUMS}
  group by 1, 2`;

/** The buckets that cover `lengthMs`, the last of them being the current one. */
export function periodUpTo(now: Instant, lengthMs: number): Period {
  const before = bucketOf(now) + BUCKET_MS;
  return { after: before - lengthMs, before };
}

// The endpoints are one application's. A bucket counts if any part of it lies in the period.
function valuesOf(endpoints: EndpointKey[], { after, before }: Period): unknown[] {
  return [endpoints.map(({ id }) => id), new Date(bucketOf(after)), new Date(before), endpoints[0]?.appId];
}

export async function readTotals(sql: Sql, endpoints: EndpointKey[], period: Period): Promise<Counts> {
  const [totals] = await sql<Counts>(TOTALS, valuesOf(endpoints, period));
  if (!totals) throw new Error('An aggregate returned no row.');
  return totals;
}

export function readChart(
  sql: Sql,
  endpoints: EndpointKey[],
  period: Period,
): Promise<(Counts & { at: Date; result: string })[]> {
  return sql(BY_RESULT, valuesOf(endpoints, period));
}

/** Hours are numbered from the period's start. */
export function readHours(
  sql: Sql,
  endpoints: EndpointKey[],
  period: Period,
): Promise<(Counts & { endpointId: string; hour: number })[]> {
  return sql(BY_HOUR, valuesOf(endpoints, period));
}
