import type { Context } from '@/lib/context';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { cancelDeliveries } from '@/lib/deliveries/give-up';
import { lockLanes } from '@/lib/lanes/lock';

const ERASE = `
  with message as (update teslim.message set payload = null where app_id = $1 and id = $2),
  unpublished as (delete from teslim.outbox where app_id = $1 and message_id = $2)
  select id from teslim.delivery where app_id = $1 and message_id = $2`;

const ERASED_RESPONSE = 'response_head = null, response_headers = null, response_cut = false';

const ERASE_RESPONSES = `update teslim.attempt set ${ERASED_RESPONSE} where delivery_id = any($1::text[])`;
const ERASE_RESPONSE = `update teslim.attempt set ${ERASED_RESPONSE} where delivery_id = $1 and id = $2`;

/** Removes a message's payload, and the responses to it, which may echo it. What was still to be sent is cancelled. */
export async function eraseMessage(ctx: Context, { appId, id }: { appId: string; id: string }): Promise<void> {
  // All of them, since Redeliver can send the message to an endpoint that has never had it.
  const endpointIds = await endpointIdsOf(ctx, appId);
  await ctx.db.sqlTransaction(async (sql) => {
    await lockLanes(sql, endpointIds);
    const ids = (await sql<{ id: string }>(ERASE, [appId, id])).map((delivery) => delivery.id);
    await cancelDeliveries(sql, ids, ctx.clock.now());
    await sql(ERASE_RESPONSES, [ids]);
  });
}

export async function eraseResponse(ctx: Context, attempt: { deliveryId: string; id: string }): Promise<void> {
  await ctx.db.sql(ERASE_RESPONSE, [attempt.deliveryId, attempt.id]);
}
