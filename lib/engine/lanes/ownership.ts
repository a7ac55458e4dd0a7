import { addJobsSql, encodeJobs, type Job, type LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { Instant } from '@/policy/time';
import type { HeldLane } from './held-lane';

/** Carries `[workerId, appId, endpointId]`: that worker's lane has new work, or has just become its own. */
export const LANE_CHANNEL = 'teslim_lane';

export function parseLaneNotice(payload: string): { workerId: string; lane: LaneKey } {
  const [workerId, ...lane] = JSON.parse(payload) as [string, ...LaneKey];
  return { workerId, lane };
}

const notifySql = (workerId: string, lane: string): string =>
  `pg_notify('${LANE_CHANNEL}', json_build_array(${workerId}, ${lane}."appId", ${lane}.id)::text)::text`;

// Each of these statements serves many applications, so it passes over a row that is locked, and says so.
const LOCK_ASKED = `
  locked as materialized (
    select endpoint_id as id from teslim.lane
    where endpoint_id = any(array(select id from asked)) for no key update skip locked
  ), passed_over as (
    select endpoint_id as id from teslim.lane where endpoint_id = any(array(select id from asked except select id from locked))
  )`;

// A lane that another worker holds is marked, which stops its holder from letting go before it has looked again.
// The deliveries are read by a later statement: this one's snapshot may be older than the last holder's last commit.
const CLAIM_OR_MARK = `
  with asked as (select * from unnest($1::text[], $2::text[]) as asked("appId", id)), ${LOCK_ASKED},
  claimed as (
    update teslim.lane set worker_id = coalesce(lane.worker_id, $3), woken = coalesce(lane.worker_id <> $3, false)
    where endpoint_id = any(array(select id from locked)) returning endpoint_id as id, worker_id
  )
  select id, worker_id = $3 as done,
    case when worker_id <> $3 then (select ${notifySql('worker_id', 'asked')} from asked where asked.id = claimed.id limit 1) end
  from claimed
  union all select id, null, null from passed_over`;

// A marked lane stays with its worker, unless it is left with a `wake`: to an heir, or at a stop.
const LET_GO = `
  with asked as (
    select * from json_to_recordset($1::json)
      as asked("appId" text, id text, heir text, wake boolean, "wakeAt" float8, "recentSends" jsonb)
  ), ${LOCK_ASKED},
  let_go as (
    update teslim.lane set worker_id = heir, woken = wake, wake_at = to_timestamp("wakeAt" / 1000),
      recent_sends = coalesce("recentSends", recent_sends)
    from asked join locked using (id)
    where endpoint_id = asked.id
      and case when wake then coalesce(lane.worker_id = $2, true) else lane.worker_id = $2 and not lane.woken end
    returning asked.*
  )
  select id, true as done, case when heir is not null then ${notifySql('heir', 'let_go')} end from let_go
  union all select id, null, null from passed_over
  union all select '', false, ${addJobsSql('$3')}::text`;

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
  const values = [lanes.map(({ appId }) => appId), lanes.map(({ endpointId }) => endpointId), workerId];
  return resultsOf(lanes, await ctx.db.directSql(CLAIM_OR_MARK, values));
}

/** With nothing to do before `wakeAt`, or with work that its `heir` takes over. A null heir is whoever gets the job. */
export type Release = { lane: HeldLane } & ({ wakeAt: Instant | null } | { heir: string | null });

/** Lets go of lanes and sets their timers, in one commit. One that is `refused` must look again first. */
export async function releaseLanes(ctx: Context, workerId: string, releases: Release[]): Promise<Result[]> {
  const { clock } = ctx;
  const timers = releases.flatMap(({ lane: { appId, endpointId }, ...how }): Job[] =>
    'wakeAt' in how && how.wakeAt !== null
      ? [
          {
            task: 'wake',
            payload: { lanes: [[appId, endpointId]] },
            key: endpointId,
            timer: { dueAt: how.wakeAt, clock },
          },
        ]
      : [],
  );
  const rows = releases.map(({ lane: { appId, endpointId: id, recentSends }, ...how }) => ({
    appId,
    id,
    recentSends,
    wake: 'heir' in how,
    ...how,
  }));
  const values = [JSON.stringify(rows), workerId, encodeJobs(timers)];
  return resultsOf(
    releases.map(({ lane }) => lane),
    await ctx.db.directSql(LET_GO, values),
  );
}
