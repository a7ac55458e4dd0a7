import type { Sql } from '@/lib/base/db/database';
import { packIds } from '@/lib/base/ids';
import type { DeliveryKind } from '@/policy/delivery';
import { maxAttempts } from '@/policy/retry';
import type { Instant } from '@/policy/time';
import { type Ending, finishDeliveries } from './finish-deliveries';
import { endpointKeys, lockLanes } from './lock';
import { wakeLanes } from './wake';

// The cap changes a new delivery without its lane's lock.
const LOCK_PENDING = `
  select id, kind, endpoint_id as "endpointId" from teslim.pending_delivery where app_id = $1 and id = any($2::uuid[]) for update`;

/** Ends those of an application's deliveries that are pending, and says how many. Their lanes must be locked. */
export async function cancelDeliveries(sql: Sql, appId: string, ids: string[], now: Instant): Promise<number> {
  type Row = { id: string; kind: DeliveryKind; endpointId: string };
  const pending = await sql<Row>(LOCK_PENDING, [appId, packIds('dlv', ids)]);
  if (pending.length === 0) return 0;
  const endpoints = endpointKeys(appId, [...new Set(pending.map(({ endpointId }) => endpointId))]);
  const lanes = await lockLanes(sql, endpoints);
  const endings = pending.map(({ id, kind, endpointId }): Ending => {
    const lane = lanes.get(endpointId);
    const policyAttempts = lane ? maxAttempts(lane.policy, kind) : null;
    return { appId, id, status: 'dead', reason: 'cancelled', policyAttempts };
  });
  await finishDeliveries(sql, endings, now);
  // A lane may have read them already, or have an ordered line standing behind one.
  await wakeLanes(sql, endpoints, null);
  return pending.length;
}
