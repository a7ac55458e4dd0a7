import type { Sql } from '@/lib/base/db/database';
import type { Health } from '@/policy/health';
import type { Policy } from '@/policy/schema';
import { policyOf, type PolicyRef, policyRefSql } from './find-policy';

export type LockedLane = {
  endpointId: string;
  appId: string;
  /** With its credentials masked. */
  url: string;
  workerId: string | null;
  policy: Policy;
  health: Health;
};

type Row = Omit<LockedLane, 'policy'> & { policy: PolicyRef };

// In one order, and not FOR UPDATE, which would deadlock with the checks of foreign keys.
const lockSql = (ifLocked: '' | 'skip locked'): string => `
  select lane.endpoint_id as "endpointId", lane.worker_id as "workerId", lane.health, owner.*
  from (
    select * from teslim.lane where endpoint_id = any($1::text[]) order by endpoint_id for no key update ${ifLocked}
  ) as lane, lateral (
    select app.id as "appId", endpoint.url, ${policyRefSql('app', 'endpoint')} as policy
    from teslim.endpoint join teslim.application app on app.id = endpoint.app_id where endpoint.id = lane.endpoint_id limit 1
  ) as owner`;

const LOCK_LANES = lockSql('');
const LOCK_FREE_LANES = lockSql('skip locked');

const FIND_LANES = 'select endpoint_id as id from teslim.lane where endpoint_id = any($1::text[])';

function byEndpoint(rows: Row[]): Map<string, LockedLane> {
  return new Map(rows.map((row) => [row.endpointId, { ...row, policy: policyOf(row.policy) }]));
}

/** The lock under which an endpoint's health and its pending deliveries change. A deleted endpoint is left out. */
export async function lockLanes(sql: Sql, endpointIds: string[]): Promise<Map<string, LockedLane>> {
  return byEndpoint(await sql<Row>(LOCK_LANES, [endpointIds]));
}

/** Waits for none: `locked` names those that another transaction holds. A deleted endpoint is in neither. */
export async function lockFreeLanes(
  sql: Sql,
  endpointIds: string[],
): Promise<{ lanes: Map<string, LockedLane>; locked: Set<string> }> {
  const lanes = byEndpoint(await sql<Row>(LOCK_FREE_LANES, [endpointIds]));
  const others = endpointIds.filter((id) => !lanes.has(id));
  const locked = others.length > 0 ? await sql<{ id: string }>(FIND_LANES, [others]) : [];
  return { lanes, locked: new Set(locked.map(({ id }) => id)) };
}
