import { afterCommit, type Sql } from '@/lib/base/db/database';
import { inShard, keepShardSql, onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { inRange } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { says } from '@/text/issues';
import { publishEvents } from './operational';
import { type Draft, storeDrafts } from './store-drafts';
import { warnOf } from './validation/validate';

export type OutboxKind = 'message' | 'notice';

type Row = Omit<Draft, 'notice'> & { rowId: string; kind: OutboxKind; subjectId: string | null };

export const LOCK_WAIT_MS = 50;

// One publisher at a time, so that rows are published in their order.
const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.outbox'))`;

/** The columns that make a row of the outbox a `Draft`. */
export const OUTBOX_DRAFT = `
  app_id as app, message_id as id, event_type as "eventType", event_id as "eventId", payload, channels, tags,
  ordering_key as "orderingKey"`;

const LOCK_ROWS = `
  select id::text as "rowId", kind, subject_id as "subjectId", ${OUTBOX_DRAFT}
  from teslim.outbox where id = any($1::bigint[]) and not refused order by outbox.id for update`;

const DELETE_ROWS = 'delete from teslim.outbox where id = any($1::bigint[]) and not refused';

const NOTE_FAILURE =
  'update teslim.outbox set failure = $2, failed_at = coalesce(failed_at, $3), refused = $4 where id = $1';

const LOCK_LANES = `
  with ${keepShardSql(onlyApp('$1'))} select from teslim.lane where app_id = $1 order by endpoint_id for no key update`;

const FIND_SUPERSEDED = `
  select d.id from teslim.lane, lateral (
    select id, message_id from teslim.pending_delivery d where ${inRange('d', 'lane.endpoint_id', 'kind')} and kind = 'notice'
      and ${inShard(onlyApp('$1'))} offset 0
  ) as d
  where lane.app_id = $1 and (select subject_id from teslim.message where app_id = $1 and id = d.message_id) = $2`;

/** Moves rows of one shard out of the outbox, in the caller's transaction. */
export async function publishRows(ctx: Context, sql: Sql, ids: string[], ofBacklog: boolean): Promise<void> {
  // Were a backlog live, it would give way to itself, and all other bulk work would too.
  const waking = ofBacklog ? { live: false } : {};
  await sql(TAKE_TURN);
  await sql(`set local lock_timeout = ${LOCK_WAIT_MS}`);
  const rows = await sql<Row>(LOCK_ROWS, [ids]);
  const now = ctx.clock.now();

  const messages = rows.filter(({ kind, app }) => kind === 'message' && app !== OPERATIONAL_APP_ID);
  if (ctx.tracing) for (const row of messages) row.traceContext = ctx.tracing.createMessage(row);
  const { results, stored } = await storeDrafts(
    sql,
    messages.map((row) => ({ drafts: [row] })),
    now,
    waking,
  );
  ctx.metrics.published.inc(stored);
  afterCommit(sql, () => warnOf(ctx, results.flat(), 'sql'));
  for (const [index, { rowId }] of messages.entries()) {
    const result = results[index];
    if (!(result instanceof Refusal)) continue;
    // Its publisher has committed and can no longer be told, so it is kept for the operator.
    await sql(NOTE_FAILURE, [
      rowId,
      JSON.stringify({ reason: result.reason, params: result.params }),
      new Date(now),
      true,
    ]);
    ctx.log.error({ err: result, outboxId: rowId }, 'Could not store a message from teslim.publish, and kept it');
  }

  for (const { subjectId, ...row } of rows.filter(({ kind }) => kind === 'notice')) {
    if (subjectId) {
      // A receiver that comes back must not hear "degraded" after "restored".
      await sql(LOCK_LANES, [row.app]);
      const superseded = await sql<{ id: string }>(FIND_SUPERSEDED, [row.app, subjectId]);
      await cancelDeliveries(
        sql,
        row.app,
        superseded.map(({ id }) => spellId('dlv', id)),
        now,
      );
    }
    await storeDrafts(sql, [{ drafts: [{ ...row, notice: { subjectId } }] }], now, { live: false });
  }
  await publishEvents(
    sql,
    rows.filter(({ app }) => app === OPERATIONAL_APP_ID),
    now,
    waking,
  );
  await sql(DELETE_ROWS, [ids]);
}

/** For a row that failed for a fault of our own. It stays, and is tried again. */
export async function noteFault(ctx: Context, id: string): Promise<void> {
  await ctx.db.sql(NOTE_FAILURE, [id, says('internal'), new Date(ctx.clock.now()), false]);
}
