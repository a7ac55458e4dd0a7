import { addJobsSql, encodeJobs, type Job, type LaneKey } from '@/lib/base/jobs/add-jobs';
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

const notifySql = (workerId: string, lane: string): string =>
  `pg_notify('${LANE_CHANNEL}', json_build_array(${workerId}, ${lane}."appId", ${lane}.id)::text)::text`;

// Each of these statements serves many applications, so it passes over a row that is locked, and says so.
const LOCK_ASKED = `
  locked as materialized (
    select asked.*, lane.* from asked, lateral (
      select ctid as place, case when worker_id is null then coalesce(read_from, 'epoch') else read_from end as left_from
      from teslim.lane where app_id = "appId" and endpoint_id = id ${LATEST} for no key update skip locked
    ) as lane
  )`;

// So is a row that changed after the statement began, whose new version it can lock but not see.
const PASSED_OVER = `
  select id, null, null, null from asked
  where id not in (select id from locked where exists (select from teslim.lane where ctid = place offset 0))
    and ${placeSql('lane', '"appId"', 'id')} is not null`;

const READ_FROM = 'least(read_from, to_timestamp("readFrom" / 1000))';

// A lane that another worker holds is marked, which stops its holder from letting go before it has looked again.
// The deliveries are read by a later statement: this one's snapshot may be older than the last holder's last commit.
const CLAIM_OR_MARK = `
  with asked as (select * from json_to_recordset($1::json) as asked("appId" text, id text, "readFrom" float8)), ${LOCK_ASKED},
  claimed as (
    update teslim.lane set worker_id = coalesce(lane.worker_id, $2), woken = coalesce(lane.worker_id <> $2, false),
      read_from = case when lane.worker_id <> $2 then ${READ_FROM} end
    from locked where lane.ctid = place returning locked.*, worker_id
  )
  select id, worker_id = $2 as done, round(date_part('epoch', left_from) * 1000) as "readFrom",
    case when worker_id <> $2 then ${notifySql('worker_id', 'claimed')} end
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
    from locked where lane.ctid = place
      and case when wake then coalesce(lane.worker_id = $2, true) else lane.worker_id = $2 and not lane.woken end
    returning locked.*
  )
  select id, true as done, null::float8, case when heir is not null then ${notifySql('heir', 'let_go')} end from let_go
  union all ${PASSED_OVER}
  union all select '', false, null, ${addJobsSql('$3')}::text`;

/** `locked` asks to be tried again shortly. */
export type Result = 'done' | 'refused' | 'locked';

function resultsOf(lanes: HeldLane[], rows: { id: string; done: boolean | null }[]): Result[] {
  const done = new Map(rows.map((row) => [row.id, row.done]));
  return lanes.map(({ endpointId }) =>
    done.get(endpointId) === null ? 'locked' : done.get(endpointId) ? 'done' : 'refused',
  );
}

/** A lane is `refused` if it has been deleted, or if another worker holds it, who has then been told to look. */
export async function claimLanes(ctx: Context, workerId: string, lanes: HeldLane[]): Promise<Result[]> {
  if (lanes.length === 0) return [];
  const asked = lanes.map(({ appId, endpointId: id, readFrom }) => ({ appId, id, readFrom }));
  type Row = { id: string; done: boolean | null; readFrom: Instant | null };
  const rows = await ctx.db.directSql<Row>(CLAIM_OR_MARK, [JSON.stringify(asked), workerId]);
  const left = new Map(rows.map(({ id, readFrom }) => [id, readFrom]));
  for (const lane of lanes) lane.readFrom = Math.min(lane.readFrom, left.get(lane.endpointId) ?? Infinity);
  return resultsOf(lanes, rows);
}

/** With nothing to do before `wakeAt`, or with work that its `heir` takes over. A null heir is whoever gets the job. */
export type Release = { lane: HeldLane } & (
  { wakeAt: Instant | null; heir?: never } | { heir: string | null; wakeAt?: never }
);

/** Lets go of lanes and sets their timers, in one commit. One that is `refused` must look again first. */
export async function releaseLanes(ctx: Context, workerId: string, releases: Release[]): Promise<Result[]> {
  const { clock } = ctx;
  const timers: Job[] = [];
  const rows = releases.map(({ lane: { appId, endpointId: id, readFrom, recentSends }, wakeAt = null, heir }) => {
    if (wakeAt !== null)
      timers.push({ task: 'wake', payload: { lanes: [[appId, id, null]] }, key: id, timer: { dueAt: wakeAt, clock } });
    return { appId, id, readFrom, recentSends, wake: heir !== undefined, wakeAt, heir };
  });
  const values = [JSON.stringify(rows), workerId, encodeJobs(timers)];
  return resultsOf(
    releases.map(({ lane }) => lane),
    await ctx.db.directSql(LET_GO, values),
  );
}
