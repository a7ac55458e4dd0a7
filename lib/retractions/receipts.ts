import type { Sql } from '@/lib/base/db/database';
import { LATEST } from '@/lib/engine/state/ranges';
import { UNANSWERED_CAUSES } from '@/policy/retraction';
import { commitTurn, type Counts, type Part, type Run, type TurnEnd, type Unsettled } from './parts';
import { OF_MESSAGES } from './take-back';

// For each message and endpoint, the first request that says most. The delivery that succeeded may have been deleted
// by the retention, and then a later one still knows of it.
const WRITE_RECEIPTS = `
  with written as (
    insert into teslim.receipt (app_id, endpoint_id, retraction_id, message_id, event_type, delivery_id, outcome, result, at)
    select distinct on (d.endpoint_id, d.message_id) d.app_id, d.endpoint_id, $3, d.message_id, d.event_type, d.id,
      reached.outcome, reached.result, coalesce(reached.at, d.created_at)
    from teslim.delivery d, lateral (
      select case when succeeded then 'accepted' when status_code is not null then 'failed' else 'unanswered' end::teslim.receipt_outcome
        as outcome, coalesce(status_code::text, error) as result, at
      from teslim.attempt where app_id = $1 and delivery_id = d.id and (status_code is not null or error = any($4::text[]))
      union all
      select 'accepted', null, null where d.had_arrived or d.status = 'succeeded'
    ) as reached
    where ${OF_MESSAGES} and (select deleted_at is null from teslim.endpoint where app_id = $1 and id = d.endpoint_id)
    order by d.endpoint_id, d.message_id, reached.outcome, reached.at
    on conflict do nothing returning outcome
  )
  select count(*) filter (where outcome = 'accepted')::int as "alreadyDelivered",
    count(*) filter (where outcome <> 'accepted')::int as "maybeDelivered"
  from written`;

/** Notes who has these messages, as far as attempts have been recorded. */
export async function writeReceipts(run: Run, sql: Sql, appId: string, messageIds: string[]): Promise<Counts> {
  const [counts] = await sql<Counts>(WRITE_RECEIPTS, [appId, messageIds, run.retraction.id, UNANSWERED_CAUSES]);
  return counts ?? {};
}

// A worker lets go of a lane only when it has nothing out. The lanes of one that has died are freed by the others.
const STILL_BUSY = `
  select id from unnest($2::text[]) as id
  where (select worker_id from teslim.lane where app_id = $1 and endpoint_id = id ${LATEST}) is not null`;

const SUCCEEDED_AFTER_ALL = `
  select count(*)::int from teslim.finished_delivery where app_id = $1 and id = any($2::uuid[]) and (status = 'succeeded') is true`;

/** Writes the receipts of messages that had requests out, once those have been recorded. */
export async function settlePart(run: Run, part: Part<Unsettled>): Promise<TurnEnd> {
  const { ctx } = run;
  const { appId, todo } = part;
  const over = ctx.clock.now() >= todo.settlesAt;
  const busy = over ? [] : await ctx.db.sql<{ id: string }>(STILL_BUSY, [appId, todo.endpointIds]);
  if (busy.length > 0) {
    const end = await commitTurn(run, part, { ...todo, endpointIds: busy.map(({ id }) => id) }, () => ({}));
    return end === 'done' ? 'waiting' : end;
  }
  return commitTurn(run, part, null, async (sql) => {
    const [late] = await sql<{ count: number }>(SUCCEEDED_AFTER_ALL, [appId, todo.cancelled]);
    return { ...(await writeReceipts(run, sql, appId, todo.messageIds)), stopped: -(late?.count ?? 0), workDone: 1 };
  });
}
