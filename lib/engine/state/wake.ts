import type { Sql } from '@/lib/base/db/database';
import { addJobsSql, encodeJobs, type Job, type LaneKey, type Payloads } from '@/lib/base/jobs/add-jobs';
import type { Instant } from '@/policy/time';
import type { EndpointKey } from './lock';

// Few enough that several workers share a large publish, and enough that jobs are not its main cost.
const LANES_PER_JOB = 100;

/** `live` is for what has only just been published, which goes ahead of bulk work. */
export type Wake = Payloads['wake'] & { live?: boolean };

/** These have no key: a key would make publishers to one endpoint queue behind each other, and could lose a race. */
export function wakeJobs(lanes: LaneKey[], live?: boolean): Job[] {
  return Array.from({ length: Math.ceil(lanes.length / LANES_PER_JOB) }, (_, index) => ({
    task: 'wake',
    payload: { lanes: lanes.slice(index * LANES_PER_JOB, (index + 1) * LANES_PER_JOB), live } satisfies Wake,
  }));
}

// The note is for the sweeper, which finds a publish by its message.
const WAKE = `insert into teslim.wake_note (lanes) select $2::text::json where ${addJobsSql('$1')} > 0`;

/** Call it in the transaction of any change that gives these endpoints work, due from `dueFrom` on, or changes their pace. */
export async function wakeLanes(sql: Sql, endpoints: EndpointKey[], dueFrom: Instant | null): Promise<void> {
  const lanes = endpoints.map(({ appId, id }): LaneKey => [appId, id, dueFrom]);
  if (lanes.length > 0) await sql(WAKE, [encodeJobs(wakeJobs(lanes)), JSON.stringify(lanes)]);
}

async function wakeFound(sql: Sql, query: string, values: unknown[]): Promise<void> {
  await wakeLanes(sql, await sql<EndpointKey>(query, values), null);
}

// A healthy lane with no timer and no holder has nothing that a policy could change.
const FIND_UNDER = `
  select endpoint.app_id as "appId", endpoint.id from teslim.application app
  join teslim.endpoint on endpoint.app_id = app.id
  join teslim.lane on lane.app_id = endpoint.app_id and lane.endpoint_id = endpoint.id
  where (lane.state <> 'healthy' or lane.wake_at is not null or lane.worker_id is not null)`;

/** After a change of an application's policy or rate, or of a stored policy. */
export function wakeLanesUnder(sql: Sql, changed: { appId: string } | { policy: string }): Promise<void> {
  return 'appId' in changed
    ? wakeFound(sql, `${FIND_UNDER} and app.id = $1`, [changed.appId])
    : wakeFound(sql, `${FIND_UNDER} and coalesce(endpoint.policy, app.policy) = $1`, [changed.policy]);
}
