import { hostname } from 'node:os';
import type { Context } from '@/lib/context';
import { type LaneKey, QUEUE_SCHEMA } from '@/lib/jobs/add-jobs';
import { SECOND_MS } from '@/policy/time';

export const SWEEP_MS = 10 * SECOND_MS;

// The jobs of a worker that has stopped reporting would stay locked for four hours, and exhausted jobs slow the queue.
const REPORT_AND_BURY = `
  with reported as (
    insert into teslim.worker (id, pool_id, host) values ($1, $2, $3)
    on conflict (id) do update set seen_at = now(), pool_id = excluded.pool_id
  ), dead as (
    delete from teslim.worker where id <> $1 and seen_at < now() - interval '${3 * SWEEP_MS} ms' returning pool_id
  ), spent as (
    delete from ${QUEUE_SCHEMA}._private_jobs where id in (
      select id from ${QUEUE_SCHEMA}._private_jobs
      where (attempts >= max_attempts and locked_at is null) or locked_at < now() - interval '10 minutes'
      for update skip locked)
  )
  select ${QUEUE_SCHEMA}.force_unlock_workers(array_agg(pool_id))::text from dead having count(*) > 0`;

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
    where case when lease_token is null then woken or wake_at <= $1 else lease_until < now() end
    union
    select endpoint_id from busy join teslim.lane using (endpoint_id)
    where lease_token is null and (due_at <= $1 or wake_at is null or due_at < wake_at and state <> 'open') and state <> 'paused'
      and (state <> 'open' or track in ('unplaced', 'bypass') or (health #>> '{breaker,probeAt}')::float8 <= $2)
  )
  select app_id, id from neglected join teslim.endpoint on id = endpoint_id`;

/** Says that this worker lives, and frees what dead ones had locked. */
export async function report(ctx: Context, workerId: string, poolId: string): Promise<void> {
  await ctx.db.sql(REPORT_AND_BURY, [workerId, poolId, hostname()]);
}

export async function signOff(ctx: Context, workerId: string): Promise<void> {
  await ctx.db.sql('delete from teslim.worker where id = $1', [workerId]);
}

/** Lanes with something to do and nobody doing it: their worker died, or their job was lost. */
export async function findNeglectedLanes(ctx: Context): Promise<LaneKey[]> {
  const now = ctx.clock.now();
  const rows = await ctx.db.sql<{ app_id: string; id: string }>(FIND_NEGLECTED, [new Date(now), now]);
  return rows.map(({ app_id, id }) => [app_id, id]);
}
