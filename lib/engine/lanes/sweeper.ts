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
    update teslim.lane set worker_id = null, woken = true where endpoint_id = any(array(
      select endpoint_id from teslim.lane where exists (select from buried) and worker_id = any(array(select * from buried))
      for no key update skip locked))
  )
  select from buried`;

// `busy` steps through the index from one endpoint and track to the next, so it costs one look for each that has
// pending work, however much. A lane that is paused, or open until a later probe, has a timer and is left alone.
const FIND_NEGLECTED = `
  with recursive busy as (
    (select endpoint_id, track, due_at from teslim.delivery where track is not null order by 1, 2, 3 limit 1)
    union all
    select next.* from busy, lateral (
      select endpoint_id, track, due_at from teslim.delivery
      where track is not null and (endpoint_id, track) > (busy.endpoint_id, busy.track) order by 1, 2, 3 limit 1
    ) as next
  ), neglected as (
    select endpoint_id from teslim.lane
    where case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union
    select endpoint_id from busy join teslim.lane using (endpoint_id)
    where worker_id is null and (due_at <= $1 or wake_at is null or due_at < wake_at and state <> 'open') and state <> 'paused'
      and (state <> 'open' or track in ('unplaced', 'bypass') or (health #>> '{breaker,probeAt}')::float8 <= $2)
  )
  select app_id, id from neglected join teslim.endpoint on id = endpoint_id`;

/**
 * Lanes with something to do and nobody doing it: their worker died, or their job or the word of a mark was lost.
 * `again` says that a dead worker had lanes, of which a locked one may not be free yet.
 */
export async function findNeglectedLanes(ctx: Context, workerId: string): Promise<{ keys: LaneKey[]; again: boolean }> {
  const buried = await ctx.db.sql(TIDY);
  const now = ctx.clock.now();
  const rows = await ctx.db.sql<{ app_id: string; id: string }>(FIND_NEGLECTED, [new Date(now), now, workerId]);
  return { keys: rows.map(({ app_id, id }) => [app_id, id]), again: buried.length > 0 };
}
