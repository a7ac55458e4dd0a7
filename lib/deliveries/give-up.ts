import type { Context } from '@/lib/context';
import type { Sql } from '@/lib/db/database';
import type { Delivery } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { lockLanes } from '@/lib/lanes/lock';
import { wakeLanes } from '@/lib/lanes/wake';
import type { Instant } from '@/policy/time';

const CANCEL = `
  update teslim.delivery set status = 'dead', reason = 'cancelled', track = null, due_at = null, finished_at = $2
  where id = any($1::text[]) and status = 'pending' returning endpoint_id as "endpointId"`;

/** Ends those of the deliveries that are pending, and says how many. Their lanes must be locked. */
export async function cancelDeliveries(sql: Sql, ids: string[], now: Instant): Promise<number> {
  const rows = await sql<{ endpointId: string }>(CANCEL, [ids, new Date(now)]);
  // A lane may have read them already, or have an ordered line standing behind one.
  if (rows.length > 0) await wakeLanes(sql, [...new Set(rows.map((row) => row.endpointId))]);
  return rows.length;
}

export async function giveUp(ctx: Context, delivery: Delivery): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await lockLanes(sql, [delivery.endpointId]);
    const cancelled = await cancelDeliveries(sql, [delivery.id], ctx.clock.now());
    if (cancelled === 0) throw new Refusal('nothing-to-give-up');
  });
}
