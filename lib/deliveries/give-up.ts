import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { endpointOf, lockLane } from '@/lib/engine/state/lock';
import type { Delivery } from './read-rows';

export async function giveUp(ctx: Context, delivery: Delivery): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await lockLane(sql, endpointOf(delivery));
    const cancelled = await cancelDeliveries(sql, delivery.appId, [delivery.id], ctx.clock.now());
    if (cancelled === 0) throw new Refusal('nothing-to-give-up');
  });
}
