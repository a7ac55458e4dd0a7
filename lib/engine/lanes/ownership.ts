import { appIdsOf, inShard } from '@/lib/base/db/shards';
import { addJobs, type Job, type LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { LATEST, placeSql } from '@/lib/engine/state/ranges';
import type { Instant } from '@/policy/time';
import type { HeldLane } from './held-lane';

/** Carries `[workerId, appId, endpointId]`: that worker's lane has new work, or has just become its own. */
export const LANE_CHANNEL = 'teslim_lane';

export function parseLaneNotice(payload: string): { workerId: string; lane: LaneKey } {
  // Unless the notice passes on a job's word, the lane's row says how early the work is due.
  const [workerId, appId, endpointId, dueFrom = null] = JSON.parse(payload) as [string, ...LaneKey];
  return { workerId, lane: [appId, endpointId, dueFrom] };
}

const NOTIFY = `select pg_notify('${LANE_CHANNEL}', notice)::text from unnest($1::text[]) as notice`;

/** A statement of its own: one about lanes runs on their node, where no worker listens. */
export async function tellWorkers(ctx: Context, notices: [workerId: string, ...LaneKey][]): Promise<void> {
  if (notices.length > 0) await ctx.db.directSql(NOTIFY, [notices.map((notice) => JSON.stringify(notice))]);
}

// Each of these statements serves many applications, so it passes over a row that is locked, and says so.
const LOCK_ASKED = `
  locked as materialized (
    select asked.*, lane.* from asked, lateral (
      select ctid as place, case when worker_id is null then coalesce(read_from, 'epoch') else read_from end as left_from
      from teslim.lane where app_id = "appId" and endpoint_id = id and ${inShard('$3')} ${LATEST} for no key update skip locked
    ) as lane
  )`;

// So is a row that changed after the statement began, whose new version it can lock but not see.
const PASSED_OVER = `
  select id, null, null, null from asked
  where id not in (select id from locked where exists (select from teslim.lane where ctid = place and ${inShard('$3')} offset 0))
    and ${placeSql('lane', '"appId"', 'id', '$3')} is not null`;

const READ_FROM = 'least(read_from, to_timestamp("readFrom" / 1000))';

// A lane that another worker holds is marked, which stops its holder from letting go before it has looked again.
// The deliveries are read by a later statement: this one's snapshot may be older than the last holder's last commit.
const CLAIM_OR_MARK = `
  with asked as (select * from json_to_recordset($1::json) as asked("appId" text, id text, "readFrom" float8)), ${LOCK_ASKED},
  claimed as (
    update teslim.lane set worker_id = coalesce(lane.worker_id, $2), woken = coalesce(lane.worker_id <> $2, false),
      read_from = case when lane.worker_id <> $2 then ${READ_FROM} end
    from locked where lane.ctid = place and ${inShard('$3', 'lane.app_id')} returning locked.*, worker_id
  )
  select id, worker_id = $2 as done, round(date_part('epoch', left_from) * 1000) as "readFrom",
    case when worker_id <> $2 then worker_id end as tell
  from claimed
  union all ${PASSED_OVER}`;

// A marked lane stays with its worker, unless it is left with a `wake`: to an heir, or at a stop.
const LET_GO = `
  with asked as (
    select * from json_to_recordset($1::json)
      as asked("appId" text, id text, heir text, wake boolean, "wakeAt" float8, "readFrom" float8, "recentSends" jsonb)
  ), ${LOCK_ASKED},
  let_go as (
    update teslim.lane set worker_id = heir, woken = wake, wake_at = to_timestamp("wakeAt" / 1000), read_from = ${READ_FROM},
      recent_sends = coalesce("recentSends", recent_sends)
    from locked where lane.ctid = place and ${inShard('$3', 'lane.app_id')}
      and case when wake then coalesce(lane.worker_id = $2, true) else lane.worker_id = $2 and not lane.woken end
    returning locked.*
  )
  select id, true as done, null::float8 as "readFrom", heir as tell from let_go
  union all ${PASSED_OVER}`;

/** `locked` asks to be tried again shortly. */
export type Result = 'done' | 'refused' | 'locked';

/** `tell` is the other worker that has the lane now. */
type Row = { id: string; done: boolean | null; readFrom: Instant | null; tell: string | null };

/** Nothing waits for these notices: the lanes are marked, so a sweep makes up for one that is lost. */
function tellHolders(ctx: Context, lanes: HeldLane[], rows: Row[]): void {
  const holders = new Map(rows.flatMap(({ id, tell }) => (tell ? [[id, tell]] : [])));
  const notices = lanes.flatMap(({ appId, endpointId }): [string, ...LaneKey][] => {
    const holder = holders.get(endpointId);
    return holder ? [[holder, appId, endpointId]] : [];
  });
  tellWorkers(ctx, notices).catch((err: unknown) => ctx.log.warn({ err }, 'Could not tell a worker of its lanes'));
}

function resultsOf(lanes: HeldLane[], rows: Row[]): Result[] {
  const done = new Map(rows.map((row) => [row.id, row.done]));
  return lanes.map(({ endpointId }) =>
    done.get(endpointId) === null ? 'locked' : done.get(endpointId) ? 'done' : 'refused',
  );
}

/** A lane is `refused` if it has been deleted, or if another worker holds it, who has then been told to look. */
export async function claimLanes(ctx: Context, workerId: string, lanes: HeldLane[]): Promise<Result[]> {
  if (lanes.length === 0) return [];
  const asked = lanes.map(({ appId, endpointId: id, readFrom }) => ({ appId, id, readFrom }));
  const rows = await ctx.db.directSql<Row>(CLAIM_OR_MARK, [JSON.stringify(asked), workerId, appIdsOf(lanes)]);
  tellHolders(ctx, lanes, rows);
  const left = new Map(rows.map(({ id, readFrom }) => [id, readFrom]));
  for (const lane of lanes) lane.readFrom = Math.min(lane.readFrom, left.get(lane.endpointId) ?? Infinity);
  return resultsOf(lanes, rows);
}

/** With nothing to do before `wakeAt`, or with work that its `heir` takes over. A null heir is whoever gets the job. */
export type Release = { lane: HeldLane } & (
  { wakeAt: Instant | null; heir?: never } | { heir: string | null; wakeAt?: never }
);

/** Lets go of one shard's lanes, and sets their timers. One that is `refused` must look again first. */
export async function releaseLanes(ctx: Context, workerId: string, releases: Release[]): Promise<Result[]> {
  const { clock } = ctx;
  const timers: Job[] = [];
  const asked = releases.map(({ lane: { appId, endpointId: id, readFrom, recentSends }, wakeAt = null, heir }) => {
    if (wakeAt !== null)
      timers.push({ task: 'wake', payload: { lanes: [[appId, id, null]] }, key: id, timer: { dueAt: wakeAt, clock } });
    // An heir may miss its notice, and most sweeps find a lane only by a recent message or a recent `wake_at`.
    return { appId, id, readFrom, recentSends, wake: heir !== undefined, wakeAt: heir ? clock.now() : wakeAt, heir };
  });
  const lanes = releases.map(({ lane }) => lane);
  const rows = await ctx.db.directSql<Row>(LET_GO, [JSON.stringify(asked), workerId, appIdsOf(lanes)]);
  tellHolders(ctx, lanes, rows);
  // If this process dies in between, the sweeper goes by `wake_at`.
  await addJobs(ctx.db.directSql, timers);
  return resultsOf(lanes, rows);
}
