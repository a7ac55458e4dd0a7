import { type Count, countUpTo, type Pending, sumPending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { byShard, everyShard, inShard } from '@/lib/base/db/shards';
import { oldestPendingSql } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { estimateSql, rowsSql, sampleSql } from './estimate';

/** Past this many, pending deliveries are estimated. */
export const PENDING_COUNTED = 5000;

const LIST_KEY = `teslim.range_key(endpoint_id, 'list')`;

const OWN = inShard('$1');

const nextBusySql = (condition: string): string => `
  select ${LIST_KEY} as key, id, created_at, app_id, endpoint_id from teslim.pending_delivery
  where ${LIST_KEY} is not null and ${condition} and ${OWN} order by 1, 2 limit 1`;

/**
 * For a `with recursive`: `all_busy` is each endpoint's oldest pending delivery, in one look however many follow it.
 * `$1` leads to the shard.
 */
export const ALL_BUSY = `all_busy as (
  (${nextBusySql('true')}) union all select next.* from all_busy, lateral (${nextBusySql(`${LIST_KEY} > all_busy.key`)}) as next
)`;

export const NOT_OPERATIONAL = `app_id <> '${OPERATIONAL_APP_ID}'`;

/** The same, as `busy`, without the operational endpoints. */
export const BUSY = `${ALL_BUSY}, busy as (select * from all_busy where ${NOT_OPERATIONAL})`;

const READ_ALL = `
  with recursive ${BUSY}, counted as (
    select count(*)::int as count, min(created_at) as oldest from (
      select created_at from teslim.pending_delivery where ${LIST_KEY} is not null and ${NOT_OPERATIONAL} and ${OWN}
      order by ${LIST_KEY}, id limit ${PENDING_COUNTED + 1}
    ) as first
  )
  select count, case when count > ${PENDING_COUNTED} then ${rowsSql('pending_delivery', '$1')} else count end as estimate,
    case when count > ${PENDING_COUNTED} then (select min(created_at) from busy) else oldest end as "oldestPendingAt"
  from counted`;

const COUNT_EACH = `
  select e as id, (select count(*)::int from (${oldestPendingSql('e', PENDING_COUNTED + 1, '$1')}) counted) as count
  from unnest($2::text[]) as e`;

const ESTIMATE_EACH = `
  select endpoint_id as id, ${estimateSql('pending_delivery', '$1')} as estimate from ${sampleSql('pending_delivery', 'd', '$1')} group by 1`;

function countOrEstimate(found: number, estimate = 0): Count {
  const counted = countUpTo(found, PENDING_COUNTED);
  return counted.exact || estimate <= PENDING_COUNTED ? counted : { ...counted, estimate };
}

/** What is pending in the whole installation. */
export async function readAllPending(db: Database): Promise<Pending> {
  type Row = { count: number; estimate: number; oldestPendingAt: Date | null };
  const rows = (await everyShard(db, (appIds) => byIndex(db)<Row>(READ_ALL, [appIds]))).flat();
  const all = sumPending(rows.map((row) => ({ ...row, pending: { count: row.count, exact: true } })));
  const estimate = rows.reduce((sum, row) => sum + row.estimate, 0);
  return { ...all, pending: countOrEstimate(all.pending.count, estimate) };
}

/** By endpoint, for the shard of `appIds`. One with a small share of all that is pending there may be missing. */
export async function estimatePending(db: Database, appIds: string[]): Promise<Map<string, number>> {
  const rows = await db.sql<{ id: string; estimate: number }>(ESTIMATE_EACH, [appIds]);
  return new Map(rows.map(({ id, estimate }) => [id, estimate]));
}

export async function withPending<Row extends { appId: string; endpointId: string }>(
  db: Database,
  rows: Row[],
  known?: Map<string, number>,
): Promise<(Row & { pending: Count })[]> {
  async function countOwn(own: Row[], appIds: string[]): Promise<[string, Count][]> {
    const endpointIds = own.map(({ endpointId }) => endpointId);
    const counts = await byIndex(db)<{ id: string; count: number }>(COUNT_EACH, [appIds, endpointIds]);
    const deep = counts.some(({ count }) => count > PENDING_COUNTED);
    const estimates = known ?? (deep ? await estimatePending(db, appIds) : null);
    return counts.map(({ id, count }) => [id, countOrEstimate(count, estimates?.get(id))]);
  }
  const counts = new Map(await byShard(db, rows, ({ appId }) => appId, countOwn));
  return rows.map((row) => ({ ...row, pending: counts.get(row.endpointId) ?? countOrEstimate(0) }));
}
