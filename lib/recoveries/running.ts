import type { Sql } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import { type EndpointKey, keyColumns } from '@/lib/engine/state/lock';

/** Whether the recovery `r` is still queueing, or has deliveries not yet tried. */
export const runningSql = (appIds: string): string => `(r.filter is not null or (
  select true from teslim.pending_delivery d where d.recovery_id = r.id and d.attempt_count = 0 and ${inShard(appIds)} limit 1
) is true)`;

// One starts only when none runs, so only the latest can be running.
const FIND_RUNNING = `
  select e.id as "endpointId", r.id from unnest($1::text[], $2::text[]) as e(app_id, id), lateral (
    select id, filter from teslim.recovery where app_id = e.app_id and endpoint_id = e.id and ${inShard('$1')} order by id desc limit 1
  ) r where ${runningSql('$1')}`;

/** The id of each endpoint's running recovery. They must be of one shard. */
export async function runningRecoveries(sql: Sql, endpoints: EndpointKey[]): Promise<Map<string, string>> {
  if (endpoints.length === 0) return new Map();
  const rows = await sql<{ endpointId: string; id: string }>(FIND_RUNNING, keyColumns(endpoints));
  return new Map(rows.map(({ endpointId, id }) => [endpointId, id]));
}
