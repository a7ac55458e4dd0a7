import { type LaneKey, QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { SECOND_MS } from '@/policy/time';

export const SWEEP_MS = 10 * SECOND_MS;

// Exhausted jobs slow the queue. A buried worker's id never comes back, so a lane that names none of the living is free.
const TIDY = `
  with spent as (
    delete from ${QUEUE_SCHEMA}._private_jobs where id in (
      select id from ${QUEUE_SCHEMA}._private_jobs
      where (attempts >= max_attempts and locked_at is null) or locked_at < now() - interval '10 minutes'
      for update skip locked)
  ), buried as materialized (
    select distinct worker_id from teslim.lane where worker_id is not null except select id from teslim.worker
  ), freed as (
    update teslim.lane set worker_id = null, woken = true, read_from = 'epoch' where ctid = any(array(
      select ctid from teslim.lane where exists (select from buried) and worker_id = any(array(select * from buried))
      for no key update skip locked))
  )
  select from buried`;

const DUE_KEY = `teslim.range_key(endpoint_id, 'due')`;

// `busy` steps through the index from one range to the next, so it costs one look for each that has
// pending work, however much. A lane that is paused, or open until a later probe, has a timer and is left alone.
// This worker's own lanes hear of work that has long been due, in case it lies behind where they read from.
const nextRangeSql = (condition: string): string => `
  select ${DUE_KEY} as key, track, priority, due_at, app_id, endpoint_id from teslim.pending_delivery
  where ${DUE_KEY} is not null and ${condition} order by 1, 2, 3, 4 limit 1`;

const FIND_NEGLECTED = `
  with recursive busy as (
    (${nextRangeSql('true')})
    union all
    select next.* from busy, lateral (${nextRangeSql(`(${DUE_KEY}, track, priority) > (busy.key, busy.track, busy.priority)`)}) as next
  ), neglected as (
    select app_id, endpoint_id, null as due_at from teslim.lane
    where case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union all
    select busy.app_id, busy.endpoint_id, due_at
    from busy, lateral (select * from teslim.lane where app_id = busy.app_id and endpoint_id = busy.endpoint_id limit 1) as lane
    where case when worker_id is not null then worker_id = $3 and due_at < $1 - interval '${SWEEP_MS} ms'
        else due_at <= $1 or wake_at is null or due_at < wake_at and state <> 'open' end
      and state <> 'paused'
      and (state <> 'open' or track in ('unplaced', 'bypass') or (health #>> '{breaker,probeAt}')::float8 <= $2)
  )
  select json_build_array(app_id, endpoint_id, round(date_part('epoch', min(due_at)) * 1000)) as key
  from neglected group by app_id, endpoint_id`;

/**
 * Lanes with something to do and nobody doing it: their worker died, or their job or the word of a mark was lost.
 * `again` says that a dead worker had lanes, of which a locked one may not be free yet.
 */
export async function findNeglectedLanes(ctx: Context, workerId: string): Promise<{ keys: LaneKey[]; again: boolean }> {
  const buried = await ctx.db.sql(TIDY);
  const now = ctx.clock.now();
  const rows = await ctx.db.sql<{ key: LaneKey }>(FIND_NEGLECTED, [new Date(now), now, workerId]);
  return { keys: rows.map(({ key }) => key), again: buried.length > 0 };
}
