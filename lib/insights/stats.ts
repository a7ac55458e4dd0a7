import type { Context } from '@/lib/context';
import { idRange } from '@/lib/deliveries/filter';
import { mergeEndpoints, rangesFor } from '@/lib/deliveries/merge-endpoints';
import { type Period, readTotals } from './counters';

export type Stats = Record<'success' | 'fail' | 'pending' | 'sending' | 'canceled', number>;

const COUNTED = 50_000;

// No counter holds these three.
const COUNT = `
  select count(*) filter (where status = 'pending' and attempt_count = 0)::int as pending,
    count(*) filter (where status = 'pending' and attempt_count > 0)::int as sending,
    count(*) filter (where status = 'dead' and reason = 'cancelled')::int as canceled
  from teslim.delivery where id = any($1::text[]) and kind = 'message'`;

/** An endpoint's deliveries of messages, under Svix's statuses. */
export async function readStats(ctx: Context, endpointId: string, period: Period): Promise<Stats> {
  const { sql } = ctx.db;
  const { succeeded, dead, skipped, dropped } = await readTotals(sql, [endpointId], period);
  const stretch = { ...idRange('dlv', period), order: 'desc', limit: COUNTED } as const;
  const ids = await mergeEndpoints(sql, [endpointId], rangesFor({ statuses: ['pending', 'dead'] }), stretch);
  const [counted] = await sql<Pick<Stats, 'pending' | 'sending' | 'canceled'>>(COUNT, [ids]);
  return { success: succeeded, fail: dead + skipped + dropped, pending: 0, sending: 0, canceled: 0, ...counted };
}
