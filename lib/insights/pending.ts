import { type Count, countUpTo, type Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { oldestPendingSql } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { estimateSql, rowsSql, sampleSql } from './estimate';

/** Past this many, pending deliveries are estimated. */
export const PENDING_COUNTED = 5000;

const LIST_KEY = `teslim.range_key(endpoint_id, 'list')`;

const nextBusySql = (condition: string): string => `
  select ${LIST_KEY} as key, id, created_at, app_id, endpoint_id from teslim.pending_delivery
  where ${LIST_KEY} is not null and ${condition} order by 1, 2 limit 1`;

/** For a `with recursive`: `all_busy` is each endpoint's oldest pending delivery, in one look however many follow it. */
export const ALL_BUSY = `all_busy as (
  (${nextBusySql('true')}) union all select next.* from all_busy, lateral (${nextBusySql(`${LIST_KEY} > all_busy.key`)}) as next
)`;

export const NOT_OPERATIONAL = `app_id <> '${OPERATIONAL_APP_ID}'`;

/** The same, as `busy`, without the operational endpoints. */
export const BUSY = `${ALL_BUSY}, busy as (select * from all_busy where ${NOT_OPERATIONAL})`;

const READ_ALL = `
  with recursive ${BUSY}, counted as (
    select count(*)::int as count, min(created_at) as oldest from (
      select created_at from teslim.pending_delivery where ${LIST_KEY} is not null and ${NOT_OPERATIONAL}
      order by ${LIST_KEY}, id limit ${PENDING_COUNTED + 1}
    ) as first
  )
  select count, ${rowsSql('pending_delivery')} as estimate,
    case when count > ${PENDING_COUNTED} then (select min(created_at) from busy) else oldest end as oldest
  from counted`;

const COUNT_EACH = `
  select (select count(*)::int from (${oldestPendingSql('e', PENDING_COUNTED + 1)}) counted) as count
  from unnest($1::text[]) with ordinality as asked(e, place) order by place`;

const ESTIMATE_EACH = `
  select endpoint_id as id, ${estimateSql('pending_delivery')} as estimate from ${sampleSql('pending_delivery', 'd')} group by 1`;

function countOrEstimate(found: number, estimate = 0): Count {
  const counted = countUpTo(found, PENDING_COUNTED);
  return counted.exact || estimate <= PENDING_COUNTED ? counted : { ...counted, estimate };
}

/** What is pending in the whole installation. */
export async function readAllPending(db: Database): Promise<Pending> {
  const [row] = await byIndex(db)<{ count: number; estimate: number; oldest: Date | null }>(READ_ALL);
  return { pending: countOrEstimate(row?.count ?? 0, row?.estimate), oldestPendingAt: row?.oldest ?? null };
}

/** By endpoint. One with a small share of all that is pending may be missing. */
export async function estimatePending(db: Database): Promise<Map<string, number>> {
  const rows = await db.sql<{ id: string; estimate: number }>(ESTIMATE_EACH);
  return new Map(rows.map(({ id, estimate }) => [id, estimate]));
}

export async function withPending<Row extends { endpointId: string }>(
  db: Database,
  rows: Row[],
  known?: Map<string, number>,
): Promise<(Row & { pending: Count })[]> {
  const counts = await byIndex(db)<{ count: number }>(COUNT_EACH, [rows.map(({ endpointId }) => endpointId)]);
  const estimates = known ?? (counts.some(({ count }) => count > PENDING_COUNTED) ? await estimatePending(db) : null);
  return rows.map((row, index) => ({
    ...row,
    pending: countOrEstimate(counts[index]?.count ?? 0, estimates?.get(row.endpointId)),
  }));
}
