import type { Sql } from '@/lib/db/database';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/policies/find-policy';
import type { Health } from '@/policy/health';
import type { Policy } from '@/policy/schema';

export type LockedLane = {
  endpointId: string;
  appId: string;
  /** With its credentials masked. */
  url: string;
  workerId: string | null;
  policy: Policy;
  health: Health;
};

// In one order, and not FOR UPDATE, which would deadlock with the checks of foreign keys.
const LOCK_LANES = `
  select lane.endpoint_id as "endpointId", lane.worker_id as "workerId", lane.health, owner.*
  from (
    select * from teslim.lane where endpoint_id = any($1::text[]) order by endpoint_id for no key update
  ) as lane, lateral (
    select app.id as "appId", endpoint.url, ${policyRefSql('app', 'endpoint')} as policy
    from teslim.endpoint join teslim.application app on app.id = endpoint.app_id where endpoint.id = lane.endpoint_id limit 1
  ) as owner`;

/** The lock under which an endpoint's health and its pending deliveries change. A deleted endpoint is left out. */
export async function lockLanes(sql: Sql, endpointIds: string[]): Promise<Map<string, LockedLane>> {
  const rows = await sql<Omit<LockedLane, 'policy'> & { policy: PolicyRef }>(LOCK_LANES, [endpointIds]);
  return new Map(rows.map((row) => [row.endpointId, { ...row, policy: policyOf(row.policy) }]));
}
