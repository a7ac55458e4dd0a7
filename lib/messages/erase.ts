import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Sql } from '@/lib/db/database';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { cancelDeliveries } from '@/lib/deliveries/give-up';
import { eraseAnswers } from '@/lib/idempotency';
import { lockLanes } from '@/lib/lanes/lock';
import { findMessages, noSuchMessage } from './find-message';

const ERASE = `
  with messages as (
    update teslim.message
    set payload = null, erased_checksum = coalesce(erased_checksum, teslim.checksum(id, payload)), erase_at = null
    where app_id = $1 and id = any($2::text[])
  )
  select id, kind from teslim.delivery where app_id = $1 and message_id = any($2::text[])`;

const DELETE_UNPUBLISHED = `
  delete from teslim.outbox where app_id = $1 and (message_id = lower($2) or event_id = $2) returning true`;

const ERASED_RESPONSE = 'response_head = null, response_headers = null, response_cut = false';
const ERASE_RESPONSES = `update teslim.attempt set ${ERASED_RESPONSE} where delivery_id = any($1::text[])`;
const ERASE_RESPONSE = `update teslim.attempt set ${ERASED_RESPONSE} where delivery_id = $1 and id = $2`;

/**
 * Removes these messages' payloads, and the responses to them, which may echo them. What was still to be sent is
 * cancelled. All the application's lanes must be locked, since Redeliver can send a message to any of them.
 */
export async function eraseContent(ctx: Context, sql: Sql, appId: string, messageIds: string[]): Promise<void> {
  const deliveries = await sql<{ id: string; kind: string }>(ERASE, [appId, messageIds]);
  const ids = deliveries.map(({ id }) => id);
  await cancelDeliveries(sql, ids, ctx.clock.now());
  await sql(ERASE_RESPONSES, [ids]);
  if (deliveries.some(({ kind }) => kind === 'hook')) await eraseAnswers(ctx, sql, ids);
}

/** Erases the message with this id, or every one with this eventId, those that a worker has yet to take up included. */
export async function eraseMessages(ctx: Context, scope: Scope, idOrEventId: string): Promise<void> {
  const appId = scope.app.id;
  // First, so that one which a worker is taking up just now is found below.
  const unpublished = await ctx.db.sql(DELETE_UNPUBLISHED, [appId, idOrEventId]);
  const ids = (await findMessages(ctx, scope, idOrEventId)).map(({ id }) => id);
  if (ids.length + unpublished.length === 0) throw noSuchMessage(idOrEventId);
  const endpointIds = await endpointIdsOf(ctx, appId);
  await ctx.db.sqlTransaction(async (sql) => {
    await lockLanes(sql, endpointIds);
    await eraseContent(ctx, sql, appId, ids);
  });
}

export async function eraseResponse(ctx: Context, attempt: { deliveryId: string; id: string }): Promise<void> {
  await ctx.db.sql(ERASE_RESPONSE, [attempt.deliveryId, attempt.id]);
  await eraseAnswers(ctx, ctx.db.sql, [attempt.deliveryId]);
}
