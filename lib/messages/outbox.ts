import type { Context } from '@/lib/context';
import type { Sql } from '@/lib/db/database';
import { isPassingFault } from '@/lib/db/faults';
import { cancelDeliveries } from '@/lib/deliveries/give-up';
import { Refusal } from '@/lib/errors';
import { addJobsSql, encodeJobs } from '@/lib/jobs/add-jobs';
import { oneAtATime } from '@/lib/jobs/one-at-a-time';
import type { NoticeType } from '@/policy/notices';
import type { Instant } from '@/policy/time';
import { newMessageId } from './message-id';
import { type Draft, storeDrafts } from './store-drafts';

export type Notice = { appId: string; type: NoticeType; subjectId: string | null; data: object };

const ADD_NOTICES = `
  with added as (
    insert into teslim.outbox (app_id, message_id, kind, event_type, payload, subject_id)
    select "appId", id, 'notice', type, payload, "subjectId"
    from json_to_recordset($1::text::json) as notice("appId" text, id text, type text, payload text, "subjectId" text)
  )
  select ${addJobsSql('$2')} as added`;

/** Call it in the transaction of the change that the notices announce. A worker then publishes them. */
export async function addNotices(sql: Sql, notices: Notice[], now: Instant): Promise<void> {
  if (notices.length === 0) return;
  const rows = notices.map(({ data, ...notice }) => ({
    ...notice,
    id: newMessageId(now),
    payload: JSON.stringify(data),
  }));
  await sql(ADD_NOTICES, [JSON.stringify(rows), encodeJobs([{ task: 'outbox', payload: {} }])]);
}

type Row = Omit<Draft, 'notice'> & { rowId: string; kind: 'message' | 'notice'; subjectId: string | null };

const PAGE_ROWS = 100;

const NEXT_PAGE = `select id::text, kind from teslim.outbox where id > $1::bigint and not refused order by outbox.id limit ${PAGE_ROWS}`;

// One publisher at a time, so that rows are published in their order.
const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.outbox'))`;

const LOCK_ROWS = `
  select id::text as "rowId", app_id as app, message_id as id, kind, event_type as "eventType", event_id as "eventId",
    payload, subject_id as "subjectId"
  from teslim.outbox where id = any($1::bigint[]) and not refused order by outbox.id for update`;

const DELETE_ROWS = 'delete from teslim.outbox where id = any($1::bigint[]) and not refused';

const NOTE_FAILURE =
  'update teslim.outbox set failure = $2, failed_at = coalesce(failed_at, $3), refused = $4 where id = $1';

const LOCK_LANES = `
  select from teslim.lane where endpoint_id = any(array(select id from teslim.endpoint where app_id = $1))
  order by endpoint_id for no key update`;

const FIND_SUPERSEDED = `
  select delivery.id from teslim.endpoint
  join teslim.delivery on delivery.endpoint_id = endpoint.id and delivery.track = 'bypass' and delivery.kind = 'notice'
  join teslim.message on message.app_id = delivery.app_id and message.id = delivery.message_id
  where endpoint.app_id = $1 and message.subject_id = $2`;

async function publishRows(ctx: Context, sql: Sql, ids: string[]): Promise<void> {
  await sql(TAKE_TURN);
  const rows = await sql<Row>(LOCK_ROWS, [ids]);
  const now = ctx.clock.now();

  const messages = rows.filter(({ kind }) => kind === 'message');
  const { results, stored } = await storeDrafts(
    sql,
    messages.map((row) => ({ drafts: [row] })),
    now,
  );
  ctx.metrics.published.inc(stored);
  for (const [index, { rowId }] of messages.entries()) {
    const result = results[index];
    if (!(result instanceof Refusal)) continue;
    // Its publisher has committed and can no longer be told, so it is kept for the operator.
    await sql(NOTE_FAILURE, [rowId, result.message, new Date(now), true]);
    ctx.log.error({ err: result, outboxId: rowId }, 'Could not store a message from teslim.publish, and kept it');
  }

  for (const { subjectId, ...row } of rows.filter(({ kind }) => kind === 'notice')) {
    if (subjectId) {
      // A receiver that comes back must not hear "degraded" after "restored".
      await sql(LOCK_LANES, [row.app]);
      const superseded = await sql<{ id: string }>(FIND_SUPERSEDED, [row.app, subjectId]);
      await cancelDeliveries(
        sql,
        superseded.map(({ id }) => id),
        now,
      );
    }
    await storeDrafts(sql, [{ drafts: [{ ...row, notice: { subjectId } }] }], now);
  }
  await sql(DELETE_ROWS, [ids]);
}

/** After a failure each row is tried alone, which also settles a race with the API. One that fails again stays for the next run. */
async function publishOrSplit(ctx: Context, ids: string[], alone = false): Promise<void> {
  try {
    await ctx.db.sqlTransaction((sql) => publishRows(ctx, sql, ids));
  } catch (err) {
    if (isPassingFault(err)) throw err;
    if (alone) {
      ctx.log.error({ err, outboxId: ids[0] }, 'Could not publish a row of the outbox');
      await ctx.db.sql(NOTE_FAILURE, [
        ids[0],
        'Teslim failed to store it. Its log has the cause.',
        new Date(ctx.clock.now()),
        false,
      ]);
      return;
    }
    for (const id of ids) await publishOrSplit(ctx, [id], true);
  }
}

export const publishOutbox = oneAtATime(async (ctx) => {
  for (let after: string | undefined = '0'; after;) {
    const page: { id: string; kind: Row['kind'] }[] = await ctx.db.sql(NEXT_PAGE, [after]);
    const idsOf = (kind: Row['kind']): string[] => page.filter((row) => row.kind === kind).map(({ id }) => id);
    if (idsOf('message').length > 0) await publishOrSplit(ctx, idsOf('message'));
    // A notice locks its application's lanes. Two in one transaction would lock out of order, and deadlock with the workers.
    for (const id of idsOf('notice')) await publishOrSplit(ctx, [id]);
    after = page[PAGE_ROWS - 1]?.id;
  }
});
