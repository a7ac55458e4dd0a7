import type { Scope } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import type { Sql } from '@/lib/base/db/database';
import { awaitCommits } from '@/lib/base/db/nodes';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { eraseAnswers } from '@/lib/base/idempotency';
import { packId, packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { endpointIdsOf } from '@/lib/deliveries/find';
import type { Delivery } from '@/lib/deliveries/read-rows';
import { OUTBOX_DRAFT } from '@/lib/engine/publish/outbox-rows';
import { type Draft, storeDrafts } from '@/lib/engine/publish/store-drafts';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { endpointKeys, lockLanes } from '@/lib/engine/state/lock';
import { noSuchMessage } from '@/lib/messages/find-message';
import { bringOverNamed } from '@/lib/upgrade/bring-over';

// Citus lets no `set` call `checksum`, which is not immutable.
const ERASE = `
  with sums as materialized (
    select jsonb_object_agg(id, teslim.checksum(id, payload)) as checksums from teslim.message where app_id = $1 and id = any($2::text[])
  ), messages as (
    update teslim.message set payload = null, erased_checksum = coalesce(erased_checksum, checksums ->> id), erase_at = null
    from sums where app_id = $1 and id = any($2::text[])
  )
  select id, kind from teslim.delivery
  where app_id is not distinct from $1 and message_id = any($2::text[]) and ${inShard(onlyApp('$1'))}`;

const TAKE_UNPUBLISHED = `
  delete from teslim.outbox where app_id = $1 and kind = 'message' and (message_id = lower($2) or event_id = $2)
  returning ${OUTBOX_DRAFT}`;

const FIND_NAMED = `
  select id from teslim.message where app_id = $1 and id = lower($2)
  union select id from teslim.message where app_id = $1 and event_id = $2`;

const ERASED_RESPONSE = 'response_head = null, response_headers = null, response_cut = false';
// Of these deliveries' attempts, all or the one named.
const ERASE_RESPONSES = `
  with separate as (
    update teslim.separate_attempt set ${ERASED_RESPONSE} where app_id = $1 and delivery_id = any($2::uuid[]) and id = coalesce($3, id)
  )
  update teslim.finished_delivery set ${ERASED_RESPONSE}
  where app_id = $1 and id = any($2::uuid[]) and attempt_id = coalesce($3, attempt_id)`;

// A script's error is its own words from the first colon on.
const ERASE_SCRIPTED = `
  with errors as (
    update teslim.separate_attempt set error_detail = split_part(error_detail, ':', 1)
    where app_id = $1 and delivery_id = any($2::uuid[]) and error = 'script'
  )
  delete from teslim.scripted_request where app_id = $1 and delivery_id = any($2::uuid[])`;

/**
 * Removes these messages' payloads, and the responses to them, which may echo them. What was still to be sent is
 * cancelled. All the application's lanes must be locked, since Redeliver can send a message to any of them.
 */
export async function eraseContent(ctx: Context, sql: Sql, appId: string, messageIds: string[]): Promise<void> {
  const deliveries = await sql<{ id: string; kind: string }>(ERASE, [appId, messageIds]);
  const ids = deliveries.map(({ id }) => spellId('dlv', id));
  await cancelDeliveries(sql, appId, ids, ctx.clock.now());
  await eraseResponses(sql, appId, ids);
  if (deliveries.some(({ kind }) => kind === 'hook')) await eraseAnswers(ctx, sql, ids);
}

/** Erases the message with this id and every one with this eventId, those that a worker has yet to take up included. */
export async function eraseMessages(ctx: Context, scope: Scope, idOrEventId: string): Promise<void> {
  const appId = scope.app.id;
  await bringOverNamed(ctx, appId, idOrEventId);
  const endpointIds = await endpointIdsOf(ctx, appId);
  await ctx.db.sqlTransaction(async (sql) => {
    // They are stored and erased in one commit, so nothing is sent, and a later repeat of the event finds them.
    const unpublished = await sql<Draft>(TAKE_UNPUBLISHED, [appId, idOrEventId]);
    if (unpublished.length > 0)
      await storeDrafts(
        sql,
        unpublished.map((draft) => ({ drafts: [draft] })),
        ctx.clock.now(),
      );
    await awaitCommits(sql, appId);
    const named = await sql<{ id: string }>(FIND_NAMED, [appId, idOrEventId]);
    if (!named[0]) throw noSuchMessage(idOrEventId);
    noteAudit(ctx, { targetId: named[0].id, changes: { erased: { to: named.map(({ id }) => id) } } });
    await lockLanes(sql, endpointKeys(appId, endpointIds));
    await eraseContent(
      ctx,
      sql,
      appId,
      named.map(({ id }) => id),
    );
  });
}

/** Erases every response to these deliveries, and what scripts made or said of them. */
export async function eraseResponses(sql: Sql, appId: string, deliveryIds: string[]): Promise<void> {
  await sql(ERASE_RESPONSES, [appId, packIds('dlv', deliveryIds), null]);
  await sql(ERASE_SCRIPTED, [appId, packIds('dlv', deliveryIds)]);
}

export async function eraseResponse(ctx: Context, { id, delivery }: { id: string; delivery: Delivery }): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(ERASE_RESPONSES, [delivery.appId, packIds('dlv', [delivery.id]), packId('atmpt', id)]);
    await eraseAnswers(ctx, sql, [delivery.id]);
  });
}
