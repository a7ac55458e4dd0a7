import type { Sql } from '@/lib/base/db/database';

/** Whether the recovery `r` is still queueing, or has deliveries not yet tried. */
export const RUNNING = `(r.filter is not null or (
  select true from teslim.delivery d where d.recovery_id = r.id and d.status = 'pending' and d.attempt_count = 0 limit 1
) is true)`;

// One starts only when none runs, so only the latest can be running.
const FIND_RUNNING = `
  select e as "endpointId", r.id from unnest($1::text[]) e,
    lateral (select id, filter from teslim.recovery where endpoint_id = e order by id desc limit 1) r
  where ${RUNNING}`;

/** The id of each endpoint's running recovery. */
export async function runningRecoveries(sql: Sql, endpointIds: string[]): Promise<Map<string, string>> {
  const rows = await sql<{ endpointId: string; id: string }>(FIND_RUNNING, [endpointIds]);
  return new Map(rows.map(({ endpointId, id }) => [endpointId, id]));
}
