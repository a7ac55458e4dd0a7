import type { Context } from '@/lib/context';
import { addJobsSql, encodeJobs, type Job } from '@/lib/jobs/add-jobs';
import type { Instant } from '@/policy/time';
import type { Lane } from './lane';

/** How long a dead worker's endpoints wait for another. */
export const LEASE_MS = 15_000;

export const WAKE_CHANNEL = 'teslim_lane';

const LEASE_END = `now() + interval '${LEASE_MS} ms'`;

// A lane that someone else holds is marked, which stops its holder from letting go before it has looked again.
// The deliveries are read by a later statement: this one's snapshot may be older than the last holder's last commit.
const TAKE_OR_MARK = `
  update teslim.lane set
    lease_token = case when free then $2 else lease_token end,
    lease_until = case when free then ${LEASE_END} else lease_until end,
    woken = not free
  from (
    select endpoint_id as id, lease_token is null or lease_token = $2 or lease_until < now() as free
    from teslim.lane where endpoint_id = any($1::text[]) order by endpoint_id for no key update
  ) as locked
  where lane.endpoint_id = locked.id
  returning id, free, case when not free then pg_notify('${WAKE_CHANNEL}', id)::text end as told`;

const RENEW_OWN = `
  update teslim.lane set lease_until = ${LEASE_END}
  from (
    select endpoint_id as id from teslim.lane
    where endpoint_id = any($1::text[]) and lease_token = $2 order by endpoint_id for no key update
  ) as locked
  where lane.endpoint_id = locked.id
  returning id, woken`;

const RELEASE_UNLESS_MARKED = `
  with released as (
    update teslim.lane set
      lease_token = null, lease_until = null, wake_at = to_timestamp(next."wakeAt" / 1000), recent_sends = next."recentSends"
    from (
      select endpoint_id as id from teslim.lane
      where endpoint_id = any($1::text[]) and lease_token = $2 and (not woken or $5) order by endpoint_id for no key update
    ) as locked join json_to_recordset($3::json) as next(id text, "wakeAt" float8, "recentSends" jsonb) using (id)
    where lane.endpoint_id = locked.id
    returning id
  ), listed as (select array(select id from released) as ids offset 0)
  select ids, ${addJobsSql('$4')} from listed`;

function idsOf(lanes: Lane[]): string[] {
  return lanes.map(({ endpointId }) => endpointId);
}

/** Counted from before the question, so that it ends here no later than it does in the database. */
function deadline(): number {
  return performance.now() + LEASE_MS;
}

/** Afterwards, each of the lanes is `leased`, or else its holder has been told to look. */
export async function takeLeases(ctx: Context, token: string, lanes: Lane[]): Promise<void> {
  if (lanes.length === 0) return;
  const until = deadline();
  for (const lane of lanes) lane.marked = false;
  const rows = await ctx.db.directSql<{ id: string; free: boolean }>(TAKE_OR_MARK, [idsOf(lanes), token]);
  const taken = new Set(rows.flatMap(({ id, free }) => (free ? id : [])));
  for (const lane of lanes) lane.leasedUntil = taken.has(lane.endpointId) ? until : 0;
}

/** Returns those that bear a mark, in case word of it was lost. */
export async function renewLeases(ctx: Context, token: string, lanes: Lane[]): Promise<Lane[]> {
  const until = deadline();
  const rows = await ctx.db.directSql<{ id: string; woken: boolean }>(RENEW_OWN, [idsOf(lanes), token]);
  const marks = new Map(rows.map(({ id, woken }) => [id, woken]));
  // One that was released meanwhile stays so.
  for (const lane of lanes) if (lane.leasedUntil > 0) lane.leasedUntil = marks.has(lane.endpointId) ? until : 0;
  return lanes.filter(({ endpointId }) => marks.get(endpointId));
}

export type Release = { lane: Lane; wakeAt: Instant | null };

/** Lets go of lanes and sets their timers, in one commit. False for one that must look again first. */
export async function releaseLeases(
  ctx: Context,
  token: string,
  releases: Release[],
  { evenIfMarked = false } = {},
): Promise<boolean[]> {
  const { clock } = ctx;
  const timers = releases.flatMap(({ lane: { appId, endpointId }, wakeAt }): Job[] =>
    wakeAt === null
      ? []
      : [{ task: 'wake', payload: { lanes: [[appId, endpointId]] }, key: endpointId, timer: { dueAt: wakeAt, clock } }],
  );
  const rows = releases.map(({ lane, wakeAt }) => ({
    id: lane.endpointId,
    wakeAt,
    recentSends: lane.recentSends ?? [],
  }));
  const values = [rows.map(({ id }) => id), token, JSON.stringify(rows), encodeJobs(timers), evenIfMarked];
  const [result] = await ctx.db.directSql<{ ids: string[] }>(RELEASE_UNLESS_MARKED, values);
  const released = new Set(result?.ids);
  return rows.map(({ id }) => released.has(id));
}
