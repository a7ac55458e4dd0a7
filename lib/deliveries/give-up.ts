import type { Delivery } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { lockLanes } from '@/lib/engine/state/lock';

export async function giveUp(ctx: Context, delivery: Delivery): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await lockLanes(sql, [delivery.endpointId]);
    const cancelled = await cancelDeliveries(sql, [delivery.id], ctx.clock.now());
    if (cancelled === 0) throw new Refusal('nothing-to-give-up');
  });
}
