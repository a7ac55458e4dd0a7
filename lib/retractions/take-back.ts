import type { Sql } from '@/lib/base/db/database';
import { awaitCommits } from '@/lib/base/db/nodes';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { OUTBOX_DRAFT } from '@/lib/engine/publish/outbox-rows';
import { type Draft, storeDrafts } from '@/lib/engine/publish/store-drafts';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { type EndpointKey, type LockedLane, lockLanes } from '@/lib/engine/state/lock';
import { eraseContent } from '@/lib/retention/erase';

const TAKE_UNPUBLISHED = `
  delete from teslim.outbox where app_id = $1 and id = any($2::bigint[]) returning failed_at is not null as failed, ${OUTBOX_DRAFT}`;

/**
 * Stores these rows of the outbox, for the same commit to take back: nothing is sent, and a repeat of the event finds
 * them. One that a worker could not store is discarded.
 */
export async function takeUp(ctx: Context, sql: Sql, appId: string, rowIds: string[]): Promise<void> {
  if (rowIds.length === 0) return;
  const rows = await sql<Draft & { failed: boolean }>(TAKE_UNPUBLISHED, [appId, rowIds]);
  // A worker has stored the others meanwhile.
  if (rows.length < rowIds.length) await awaitCommits(sql, appId);
  const requests = rows.filter(({ failed }) => !failed).map((draft) => ({ drafts: [draft] }));
  if (requests.length > 0) await storeDrafts(sql, requests, ctx.clock.now(), { live: false });
}

const ENDPOINTS = 'select app_id as "appId", id from teslim.endpoint where app_id = $1';

/** All of them, since a redelivery or a replay can send a message to any. */
export async function lockApplicationLanes(sql: Sql, appId: string): Promise<Map<string, LockedLane>> {
  return lockLanes(sql, await sql<EndpointKey>(ENDPOINTS, [appId]));
}

/** Deliveries `d` of the messages in `$2`, in a form that leaves the planner only the index on messages. */
export const OF_MESSAGES = `d.app_id is not distinct from $1 and d.message_id = any($2::text[]) and ${inShard(onlyApp('$1'), 'd.app_id')}`;

const MARK = `
  with marked as (
    update teslim.message set retracted_at = $3 where app_id = $1 and id = any($2::text[]) and retracted_at is null
  )
  select id, endpoint_id as "endpointId", status = 'pending' as pending from teslim.delivery d
  where ${OF_MESSAGES} and status <> 'succeeded'`;

/** `busy` are the lanes at which a request with one of the messages may still be out. `cancelled` has packed ids. */
export type TakenBack = { cancelled: string[]; busy: LockedLane[] };

/** Once this commits, nothing starts to send these messages. */
export async function takeBack(
  ctx: Context,
  sql: Sql,
  appId: string,
  messageIds: string[],
  { erase }: { erase: boolean },
): Promise<TakenBack> {
  const lanes = await lockApplicationLanes(sql, appId);
  const now = ctx.clock.now();
  // One that was given up by hand may have a request out too.
  const open = await sql<{ id: string; endpointId: string; pending: boolean }>(MARK, [
    appId,
    messageIds,
    new Date(now),
  ]);
  const cancelled = open.filter(({ pending }) => pending).map(({ id }) => id);
  const spelt = cancelled.map((id) => spellId('dlv', id));
  if (spelt.length > 0) await cancelDeliveries(sql, appId, spelt, now);
  if (erase) await eraseContent(ctx, sql, appId, messageIds);
  const endpointIds = new Set(open.map(({ endpointId }) => endpointId));
  const busy = [...lanes.values()].filter(({ endpointId, workerId }) => workerId && endpointIds.has(endpointId));
  return { cancelled, busy };
}

const withoutSql = (column: string): string =>
  `${column} = array(select label from unnest(${column}) as label where label <> all($3::text[]))`;

const ERASE_LABELS = `
  update teslim.message set ${withoutSql('tags')}, ${withoutSql('channels')},
    event_id = case when event_id <> all($3::text[]) then event_id end,
    ordering_key = case when ordering_key <> all($3::text[]) then ordering_key end
  where app_id = $1 and id = any($2::text[])`;

/** A message that was found, with those of its tags, channels, eventId and ordering key that hold the text. */
export type Found = { id: string; holding: string[] };

export async function eraseLabels(sql: Sql, appId: string, found: Found[]): Promise<void> {
  const labelled = found.filter(({ holding }) => holding.length > 0);
  if (labelled.length === 0) return;
  await sql(ERASE_LABELS, [appId, labelled.map(({ id }) => id), labelled.flatMap(({ holding }) => holding)]);
}

// Their lanes stay locked while they end.
const DELIVERIES_PER_COMMIT = 500;

/** How many of an application's messages one commit may take back. */
export function messagesPerCommit(endpoints: number): number {
  return Math.ceil(DELIVERIES_PER_COMMIT / Math.max(endpoints, 1));
}
