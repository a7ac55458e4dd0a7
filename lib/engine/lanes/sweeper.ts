import { byIndex } from '@/lib/base/db/planning';
import type { Shard } from '@/lib/base/db/shard-map';
import { appIdsOf, everyShard, inShard } from '@/lib/base/db/shards';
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

// Exhausted jobs slow the queue.
const DELETE_SPENT_JOBS = `
  delete from ${QUEUE_SCHEMA}._private_jobs where id in (
    select id from ${QUEUE_SCHEMA}._private_jobs
    where (attempts >= max_attempts and locked_at is null) or locked_at < now() - interval '10 minutes'
    for update skip locked)`;

// A crash can leave a commit in two phases unfinished on a node. Its rows appear when Citus comes back to it, with old times.
const IN_DOUBT = `exists (select from pg_prepared_xact() where starts_with(gid, 'citus_') and prepared < now() - interval '1 s')`;

const FIND_HOLDERS = `
  select array(select distinct worker_id from teslim.lane where worker_id is not null and ${inShard('$1')}) as holders,
    ${IN_DOUBT} as "inDoubt"`;

// A buried worker's id never comes back, so a lane that names none of the living is free.
const FIND_BURIED = 'select unnest($1::text[]) as id except select id from teslim.worker';

const FIND_ORPHANED = `select distinct app_id as "appId" from teslim.lane where worker_id = any($1::text[]) and ${inShard('$2')}`;

const FREE_LANES = `
  update teslim.lane set worker_id = null, woken = true, read_from = 'epoch' where ${inShard('$2')} and ctid = any(array(
    select ctid from teslim.lane where worker_id = any($1::text[]) and ${inShard('$2')} for no key update skip locked))`;

// Of a pending delivery and its lane. One that is paused, or open until a later probe, has a timer and is left alone,
// unless the delivery lies behind where it will read from.
// This worker's own lanes hear of work that has long been due, in case it lies behind where they read from.
const IS_NEGLECTED = `(
  worker_id is null and due_at < read_from or coalesce(worker_id = $3, true) and state <> 'paused'
  and case when worker_id is not null then due_at < $1::timestamptz - interval '${SWEEP_MS} ms'
    else due_at <= $1 or wake_at is null or due_at < wake_at and state <> 'open' end
  and (state <> 'open' or track in ('unplaced', 'bypass') or (health #>> '{breaker,probeAt}')::float8 <= $2))`;

const IN_SHARD = inShard('$4');

const KEY = `json_build_array(app_id, endpoint_id, round(date_part('epoch', min(due_at)) * 1000)) as key`;

const DUE_KEY = `teslim.range_key(endpoint_id, 'due')`;

const nextRangeSql = (condition: string): string => `
  select ${DUE_KEY} as key, track, priority, due_at, app_id, endpoint_id from teslim.pending_delivery
  where ${DUE_KEY} is not null and ${NO_FOLLOWER} and ${condition} and ${IN_SHARD} order by 1, 2, 3, 4 limit 1`;

// `busy` steps through the index from one range to the next, so it costs one look for each that has pending work.
const FIND_ALL = `
  with recursive busy as (
    (${nextRangeSql('true')})
    union all
    select next.* from busy, lateral (${nextRangeSql(`(${DUE_KEY}, track, priority) > (busy.key, busy.track, busy.priority)`)}) as next
  ), neglected as (
    select app_id, endpoint_id, null as due_at from teslim.lane
    where ${IN_SHARD} and case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union all
    select busy.app_id, busy.endpoint_id, due_at
    from busy, lateral (select * from teslim.lane where app_id = busy.app_id and endpoint_id = busy.endpoint_id and ${IN_SHARD} ${LATEST}) as lane
    where ${IS_NEGLECTED}
  )
  select ${KEY} from neglected group by app_id, endpoint_id`;

// Every range starts at a time, so none passes the entries that an open snapshot has kept from before it.
const FIND_RECENT = `
  with active as materialized (
    select lane.* from (select distinct app_id from teslim.message where created_at >= $5 and ${IN_SHARD} offset 0) as published,
      lateral (select id from teslim.endpoint where app_id = published.app_id and ${IN_SHARD} offset 0) as endpoint,
      lateral (select * from teslim.lane where app_id = published.app_id and endpoint_id = endpoint.id and ${IN_SHARD} ${LATEST}) as lane
    union all
    select * from teslim.lane where wake_at >= $5 and wake_at <= $1 and ${IN_SHARD}
  ), neglected as (
    select app_id, endpoint_id, null as due_at from active
    where case when worker_id is null then woken or wake_at <= $1 else worker_id = $3 and woken end
    union all
    select app_id, endpoint_id, created_at from active, lateral (
      select created_at from teslim.pending_delivery d
      where ${inRange('d', 'active.endpoint_id', 'list')} and d.id >= $6 and ${IS_NEGLECTED} and ${IN_SHARD} order by d.id limit 1
    ) as first
  )
  select array(select ${KEY} from neglected group by app_id, endpoint_id) as keys,
    array(select distinct worker_id from active where worker_id is not null) as holders, ${IN_DOUBT} as "inDoubt"`;

const TAKE_NOTES = `delete from teslim.wake_note where at > now() - $1::interval returning lanes`;

type Sweep = { workerId: string; at: Instant; wholeAt: Instant };

/** By the shard's first hash. The next sweep of one that is missing looks at every lane. */
const lastSweeps = perContext(() => new Map<number, Sweep>());

/** After a worker's end, or when notices may have been missed: the next sweep looks at every lane. */
export function suspectAllLanes(ctx: Context): void {
  lastSweeps(ctx).clear();
}

type Found = { keys: LaneKey[]; again: boolean };

type Holders = { holders: string[]; inDoubt: boolean };

type FoundInShard = Found & { inDoubt: boolean; whole: boolean };

async function findBuried(ctx: Context, holders: string[]): Promise<string[]> {
  return holders.length === 0 ? [] : (await ctx.db.sql<{ id: string }>(FIND_BURIED, [holders])).map(({ id }) => id);
}

async function sweepAll(ctx: Context, appIds: string[], { workerId, at }: Sweep): Promise<FoundInShard> {
  const { sql } = ctx.db;
  const [{ holders = [], inDoubt = false } = {}] = await sql<Holders>(FIND_HOLDERS, [appIds]);
  const buried = await findBuried(ctx, holders);
  const orphaned = buried.length > 0 ? await sql<{ appId: string }>(FIND_ORPHANED, [buried, appIds]) : [];
  if (orphaned.length > 0) await sql(FREE_LANES, [buried, appIdsOf(orphaned)]);
  const rows = await byIndex(ctx.db)<{ key: LaneKey }>(FIND_ALL, [new Date(at), at, workerId, appIds]);
  return { keys: rows.map(({ key }) => key), again: buried.length > 0, inDoubt, whole: true };
}

async function sweepSince(
  ctx: Context,
  appIds: string[],
  { workerId, at }: Sweep,
  since: Instant,
): Promise<FoundInShard> {
  const values = [new Date(at), at, workerId, appIds, new Date(since), packId('dlv', firstIdAt('dlv', since))];
  const [{ keys = [], holders = [], inDoubt = false } = {}] = await byIndex(ctx.db)<Holders & Found>(
    FIND_RECENT,
    values,
  );
  return { keys, again: (await findBuried(ctx, holders)).length > 0, inDoubt, whole: false };
}

async function sweepShard(ctx: Context, workerId: string, appIds: string[], shard: Shard): Promise<FoundInShard> {
  const [last, at] = [lastSweeps(ctx).get(shard.from), ctx.clock.now()];
  const recent =
    last?.workerId === workerId &&
    at >= last.at &&
    at <= Math.min(last.at + LONGEST_GAP_MS, last.wholeAt + WHOLE_SWEEP_MS);
  const sweep = { workerId, at, wholeAt: recent ? last.wholeAt : at };
  lastSweeps(ctx).set(shard.from, sweep);
  let found: FoundInShard | undefined;
  try {
    return (found = await (recent
      ? sweepSince(ctx, appIds, sweep, last.at - OVERLAP_MS)
      : sweepAll(ctx, appIds, sweep)));
  } finally {
    if (!found || found.again || found.inDoubt) lastSweeps(ctx).delete(shard.from);
  }
}

async function takeNotes(ctx: Context, whole: boolean): Promise<LaneKey[]> {
  if (whole) await ctx.db.sql(DELETE_SPENT_JOBS);
  const age = whole ? '100 years' : `${LONGEST_GAP_MS + OVERLAP_MS} ms`;
  return (await ctx.db.sql<{ lanes: LaneKey[] }>(TAKE_NOTES, [age])).flatMap(({ lanes }) => lanes);
}

/**
 * Lanes with something to do and nobody doing it: their worker died, or their job or the word of a mark was lost.
 * It looks at what has happened since the last sweep, and at every lane only when there is cause, and once an hour.
 * `again` says that a dead worker had lanes, of which some may not be free yet.
 */
export async function findNeglectedLanes(ctx: Context, workerId: string): Promise<Found> {
  try {
    const found = await everyShard(
      ctx.db,
      (appIds, shard) => sweepShard(ctx, workerId, appIds, shard),
      (err) => ctx.log.warn({ err }, 'Could not sweep a node'),
    );
    const noted = await takeNotes(
      ctx,
      found.some(({ whole }) => whole),
    );
    return { keys: [...found.flatMap(({ keys }) => keys), ...noted], again: found.some(({ again }) => again) };
  } catch (error) {
    // What it had found is lost with it.
    suspectAllLanes(ctx);
    throw error;
  }
}
