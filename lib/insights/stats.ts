import { byIndex } from '@/lib/base/db/planning';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { idRange, packRange } from '@/lib/deliveries/filter';
import { BUCKET_MS, bucketOf } from '@/lib/engine/state/counters';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { type Period, readTotals } from './counters';
import { estimateSql, sampleSql } from './estimate';
import { PENDING_COUNTED } from './pending';

type Status = 'success' | 'fail' | 'pending' | 'sending' | 'canceled';

export type Stats = Record<Status, number> & { estimated?: true };

const APP_IDS = '$4';

type Row = { status: Status | null; count: number };

function queriesFor(
  table: 'pending_delivery' | 'finished_delivery',
  range: string,
  status: string,
): Record<'count' | 'estimate', string> {
  const wanted = `${range} and id > $2 and id < $3`;
  return {
    count: `
      select case when kind = 'message' then ${status} end as status, count(*)::int as count
      from (select * from teslim.${table} d where ${wanted} and ${inShard(APP_IDS)} order by id limit ${PENDING_COUNTED + 1}) as d group by 1`,
    estimate: `
      select case when ${wanted} and kind = 'message' then ${status} end as status, ${estimateSql(table, APP_IDS)} as count
      from ${sampleSql(table, 'd', APP_IDS)} group by 1`,
  };
}

// No counter holds what is pending or was cancelled.
const UNCOUNTED = [
  queriesFor(
    'pending_delivery',
    inRange('d', '$1', 'list'),
    `case when attempt_count > 0 then 'sending' else 'pending' end`,
  ),
  queriesFor('finished_delivery', `${inRange('d', '$1', 'cancelled')} and reason = 'cancelled'`, `'canceled'`),
];

/** An endpoint's deliveries of messages, under Svix's statuses. */
export async function readStats(ctx: Context, endpoint: EndpointKey, period: Period): Promise<Stats> {
  const { succeeded, dead, skipped, dropped } = await readTotals(ctx.db.sql, [endpoint], period);
  const stats: Stats = { success: succeeded, fail: dead + skipped + dropped, pending: 0, sending: 0, canceled: 0 };
  const values = [endpoint.id, ...packRange('dlv', idRange('dlv', period)), [endpoint.appId]];
  for (const { count, estimate } of UNCOUNTED) {
    const rows = await byIndex(ctx.db)<Row>(count, values);
    if (rows.reduce((sum, row) => sum + row.count, 0) > PENDING_COUNTED) {
      stats.estimated = true;
      rows.push(...(await ctx.db.sql<Row>(estimate, values)));
    }
    for (const row of rows) if (row.status) stats[row.status] = Math.max(stats[row.status], row.count);
  }
  return stats;
}

// No counter holds an attempt that its script cancelled. It ends its delivery, so there is one row for each.
const BY_SCRIPT = `${inRange('d', '$1', { column: 'last_result', value: `'script-cancelled'` })} and last_result <> '200'`;
const IN_PERIOD = 'finished_at >= $2 and finished_at < $3';

const COUNT_CANCELLED = `
  select count(*)::int as read, count(*) filter (where ${IN_PERIOD})::int as count
  from (
    select finished_at from teslim.finished_delivery d where ${BY_SCRIPT} and ${inShard(APP_IDS)} order by id desc limit ${PENDING_COUNTED + 1}
  ) as d`;

const ESTIMATE_CANCELLED = `
  select ${BY_SCRIPT} and ${IN_PERIOD} as wanted, ${estimateSql('finished_delivery', APP_IDS)} as count
  from ${sampleSql('finished_delivery', 'd', APP_IDS)} group by 1`;

/** Over the same quarters of an hour as the counters. */
async function countCancelled(ctx: Context, endpoint: EndpointKey, { after, before }: Period): Promise<number> {
  const values = [endpoint.id, new Date(bucketOf(after)), new Date(bucketOf(before - 1) + BUCKET_MS), [endpoint.appId]];
  const [{ read, count } = { read: 0, count: 0 }] = await byIndex(ctx.db)<{ read: number; count: number }>(
    COUNT_CANCELLED,
    values,
  );
  if (read <= PENDING_COUNTED) return count;
  const rows = await ctx.db.sql<{ wanted: boolean | null; count: number }>(ESTIMATE_CANCELLED, values);
  return Math.max(count, rows.find(({ wanted }) => wanted)?.count ?? 0);
}

export async function readAttemptStats(
  ctx: Context,
  endpoint: EndpointKey,
  period: Period,
): Promise<Pick<Stats, 'success' | 'fail' | 'canceled'>> {
  const { attempts, failures } = await readTotals(ctx.db.sql, [endpoint], period);
  return { success: attempts - failures, fail: failures, canceled: await countCancelled(ctx, endpoint, period) };
}
