import type { Sql } from '@/lib/base/db/database';
import type { Delivery } from '@/lib/base/db/generated/client';
import { maxAttempts } from '@/policy/retry';
import type { Instant } from '@/policy/time';
import { lockLanes } from './lock';
import { wakeLanes } from './wake';

const FIND_PENDING = `
  select id, kind, endpoint_id as "endpointId" from teslim.delivery where id = any($1::text[]) and track is not null`;

const CANCEL = `
  update teslim.delivery set
    status = 'dead', reason = 'cancelled', track = null, due_at = null, finished_at = $3, policy_attempts = ended.most
  from unnest($1::text[], $2::int[]) as ended(id, most)
  where delivery.id = any($1::text[]) and delivery.id = ended.id and status = 'pending'
  returning endpoint_id as "endpointId"`;

/** Ends those of the deliveries that are pending, and says how many. Their lanes must be locked. */
export async function cancelDeliveries(sql: Sql, ids: string[], now: Instant): Promise<number> {
  const pending = await sql<Pick<Delivery, 'id' | 'kind' | 'endpointId'>>(FIND_PENDING, [ids]);
  if (pending.length === 0) return 0;
  const lanes = await lockLanes(sql, [...new Set(pending.map(({ endpointId }) => endpointId))]);
  const most = pending.map(({ kind, endpointId }) => {
    const lane = lanes.get(endpointId);
    return lane ? maxAttempts(lane.policy, kind) : null;
  });
  const rows = await sql<{ endpointId: string }>(CANCEL, [pending.map(({ id }) => id), most, new Date(now)]);
  // A lane may have read them already, or have an ordered line standing behind one.
  if (rows.length > 0) await wakeLanes(sql, [...new Set(rows.map((row) => row.endpointId))]);
  return rows.length;
}
