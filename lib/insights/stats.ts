import { SVIX_STATUS_SQL } from '@/lib/attempts/svix-status';
import { byIndex } from '@/lib/base/db/planning';
import { packIds } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { idRange } from '@/lib/deliveries/filter';
import { mergeEndpoints, rangesFor } from '@/lib/deliveries/merge-endpoints';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { type Period, readTotals } from './counters';

export type Stats = Record<'success' | 'fail' | 'pending' | 'sending' | 'canceled', number>;

const COUNTED = 50_000;

// No counter holds what is pending or was cancelled.
const COUNT = `
  select ${SVIX_STATUS_SQL} as status, count(*)::int as count
  from teslim.delivery d where app_id = $1 and id = any($2::uuid[]) and kind = 'message' group by 1`;

/** An endpoint's deliveries of messages, under Svix's statuses. */
export async function readStats(ctx: Context, endpoint: EndpointKey, period: Period): Promise<Stats> {
  const { sql } = ctx.db;
  const { succeeded, dead, skipped, dropped } = await readTotals(sql, [endpoint], period);
  const stretch = { ...idRange('dlv', period), order: 'desc', limit: COUNTED } as const;
  const ids = await mergeEndpoints(ctx.db, [endpoint.id], rangesFor({ statuses: ['pending', 'dead'] }), stretch);
  const counts = await byIndex(ctx.db)<{ status: keyof Stats; count: number }>(COUNT, [
    endpoint.appId,
    packIds('dlv', ids),
  ]);
  const counted = (status: keyof Stats): number => counts.find((row) => row.status === status)?.count ?? 0;
  return {
    success: succeeded,
    fail: dead + skipped + dropped,
    pending: counted('pending'),
    sending: counted('sending'),
    canceled: counted('canceled'),
  };
}

/** An attempt is counted when it ends, so none is ever cancelled. */
export async function readAttemptStats(
  ctx: Context,
  endpoint: EndpointKey,
  period: Period,
): Promise<Pick<Stats, 'success' | 'fail' | 'canceled'>> {
  const { attempts, failures } = await readTotals(ctx.db.sql, [endpoint], period);
  return { success: attempts - failures, fail: failures, canceled: 0 };
}
