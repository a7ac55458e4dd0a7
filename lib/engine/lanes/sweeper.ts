import { byIndex } from '@/lib/base/db/planning';
import { firstIdAt, packId } from '@/lib/base/ids';
import { type LaneKey, QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { inRange, LATEST, NO_FOLLOWER } from '@/lib/engine/state/ranges';
import { HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';

export const SWEEP_MS = 10 * SECOND_MS;

// A row commits a while after its time, and work in a held lane counts as overdue only after one sweep.
const OVERLAP_MS = 1.5 * SWEEP_MS;
const LONGEST_GAP_MS = 2 * MINUTE_MS;
const WHOLE_SWEEP_MS = HOUR_MS;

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

// Of a pending delivery and its lane. One that is paused, or open until a later probe, has a timer and is left alone,
// unless the delivery lies behind where it will read from.
// This worker's own lanes hear of work that has long been due, in case it lies behind where they read from.
const IS_NEGLECTED = `(
  worker_id is null and due_at < read_from or coalesce(worker_id = $3, true) and state <> 'paused'
  and case when worker_id is not null then due_at < $1::timestamptz - interval '${SWEEP_MS} ms'
    else due_at <= $1 or wake_at is null or due_at < wake_at and state <> 'open' end
  and (state <> 'open' or track in ('unplaced', 'bypass') or (health #>> '{breaker,probeAt}')::float8 <= $2))`;

const KEY = `json_build_array(app_id, endpoint_id, round(date_part('epoch', min(due_at)) * 1000)) as key`;

const DUE_KEY = `teslim.range_key(endpoint_id, 'due')`;

const nextRangeSql = (condition: string): string => `
  select ${DUE_KEY} as key, track, priority, due_at, app_id, endpoint_id from teslim.pending_delivery
  where ${DUE_KEY} is not null and ${NO_FOLLOWER} and ${condition} order by 1, 2, 3, 4 limit 1`;

// `busy` steps through the index from one range to the next, so it costs one look for each that has pending work.
const FIND_ALL = `
  with recursive busy as (
    (${nextRangeSql('true')})
    union all
    select next.* from busy, lateral (${nextRangeSql(`(${DUE_KEY}, track, priority) > (busy.key, busy.track, busy.priority)`)}) as next
  ), neglected as (
    select app_id, endpoint_id, null as due_at from teslim.lane
    where case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union all
    select busy.app_id, busy.endpoint_id, due_at
    from busy, lateral (select * from teslim.lane where app_id = busy.app_id and endpoint_id = busy.endpoint_id ${LATEST}) as lane
    where ${IS_NEGLECTED}
  )
  select ${KEY} from neglected group by app_id, endpoint_id`;

// Every range starts at a time, so none passes the entries that an open snapshot has kept from before it.
// A row without a key says that some lane names a dead worker.
const FIND_RECENT = `
  with active as materialized (
    select lane.* from (select distinct app_id from teslim.message where created_at >= $4 offset 0) as published,
      lateral (select id from teslim.endpoint where app_id = published.app_id offset 0) as endpoint,
      lateral (select * from teslim.lane where app_id = published.app_id and endpoint_id = endpoint.id ${LATEST}) as lane
    union all
    select * from teslim.lane where wake_at >= $4 and wake_at <= $1
  ), neglected as (
    select app_id, endpoint_id, null as due_at from active
    where case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union all
    select app_id, endpoint_id, created_at from active, lateral (
      select created_at from teslim.pending_delivery d
      where ${inRange('d', 'active.endpoint_id', 'list')} and d.id >= $5 and ${IS_NEGLECTED} order by d.id limit 1
    ) as first
  )
  select ${KEY} from neglected group by app_id, endpoint_id
  union all
  select null where exists (select from active where worker_id is not null and worker_id not in (select id from teslim.worker))`;

const TAKE_NOTES = `delete from teslim.wake_note where at > now() - $1::interval returning lanes`;

const lastSweep = perContext((): { workerId: string | null; at: Instant; wholeAt: Instant } => ({
  workerId: null,
  at: 0,
  wholeAt: 0,
}));

/** After a worker's end, or when notices may have been missed: the next sweep looks at every lane. */
export function suspectAllLanes(ctx: Context): void {
  lastSweep(ctx).workerId = null;
}

type Found = { keys: LaneKey[]; again: boolean };

async function takeNotes(ctx: Context, age: string): Promise<LaneKey[]> {
  return (await ctx.db.sql<{ lanes: LaneKey[] }>(TAKE_NOTES, [age])).flatMap(({ lanes }) => lanes);
}

async function sweepAll(ctx: Context, workerId: string, now: Instant): Promise<Found> {
  const buried = await ctx.db.sql(TIDY);
  const rows = await byIndex(ctx.db)<{ key: LaneKey }>(FIND_ALL, [new Date(now), now, workerId]);
  return { keys: [...rows.map(({ key }) => key), ...(await takeNotes(ctx, '100 years'))], again: buried.length > 0 };
}

async function sweepSince(ctx: Context, workerId: string, now: Instant, since: Instant): Promise<Found> {
  const values = [new Date(now), now, workerId, new Date(since), packId('dlv', firstIdAt('dlv', since))];
  const rows = await byIndex(ctx.db)<{ key: LaneKey | null }>(FIND_RECENT, values);
  const keys = rows.flatMap(({ key }) => (key ? [key] : []));
  return {
    keys: [...keys, ...(await takeNotes(ctx, `${LONGEST_GAP_MS + OVERLAP_MS} ms`))],
    again: keys.length < rows.length,
  };
}

/**
 * Lanes with something to do and nobody doing it: their worker died, or their job or the word of a mark was lost.
 * It looks at what has happened since the last sweep, and at every lane only when there is cause, and once an hour.
 * `again` says that a dead worker had lanes, of which some may not be free yet.
 */
export async function findNeglectedLanes(ctx: Context, workerId: string): Promise<Found> {
  const [last, now] = [lastSweep(ctx), ctx.clock.now()];
  const whole =
    last.workerId !== workerId ||
    now < last.at ||
    now > Math.min(last.at + LONGEST_GAP_MS, last.wholeAt + WHOLE_SWEEP_MS);
  const since = last.at - OVERLAP_MS;
  Object.assign(last, { workerId, at: now, wholeAt: whole ? now : last.wholeAt });
  let found: Found | undefined;
  try {
    return (found = await (whole ? sweepAll(ctx, workerId, now) : sweepSince(ctx, workerId, now, since)));
  } finally {
    if (!found || found.again) suspectAllLanes(ctx);
  }
}
