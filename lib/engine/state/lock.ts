import type { Sql } from '@/lib/base/db/database';
import { inShard, keepShardSql } from '@/lib/base/db/shards';
import type { Health } from '@/policy/health';
import type { Policy } from '@/policy/schema';
import { policyOf, type PolicyRef, policyRefSql } from './find-policy';
import { LATEST, placeSql } from './ranges';

/** An endpoint's id means nothing without its application's. */
export type EndpointKey = { appId: string; id: string };

export function endpointOf({ appId, endpointId }: { appId: string; endpointId: string }): EndpointKey {
  return { appId, id: endpointId };
}

export function endpointKeys(appId: string, ids: string[]): EndpointKey[] {
  return ids.map((id) => ({ appId, id }));
}

/** The values of two parameters, for `unnest`. */
export function keyColumns(endpoints: EndpointKey[]): [appIds: string[], ids: string[]] {
  return [endpoints.map(({ appId }) => appId), endpoints.map(({ id }) => id)];
}

/** Items for a `from`: the `lane` of an endpoint, the `endpoint`, and its `app`. */
export const laneSql = (appId: string, id: string, appIds: string, locking = ''): string => `
  lateral (
    select * from teslim.lane where app_id = ${appId} and endpoint_id = ${id} and ${inShard(appIds)} ${LATEST} ${locking}
  ) as lane, lateral (
    select * from teslim.endpoint where app_id = lane.app_id and id = lane.endpoint_id and ${inShard(appIds)} limit 1
  ) as endpoint,
  lateral (select * from teslim.application where id = lane.app_id limit 1) as app`;

export type LockedLane = {
  endpointId: string;
  appId: string;
  /** With its credentials masked. */
  url: string;
  workerId: string | null;
  woken: boolean;
  policy: Policy;
  health: Health;
};

type Row = Omit<LockedLane, 'policy'> & { policy: PolicyRef };

// In one order, and not FOR UPDATE, which would deadlock with the checks of foreign keys.
const lockSql = (ifLocked: '' | 'skip locked'): string => `
  with ${keepShardSql('$1')}
  select lane.app_id as "appId", lane.endpoint_id as "endpointId", lane.worker_id as "workerId", lane.woken, lane.health,
    endpoint.url, ${policyRefSql('app', 'endpoint')} as policy
  from (select * from unnest($1::text[], $2::text[]) as given(app_id, id) order by id collate "C") as asked,
    ${laneSql('asked.app_id', 'asked.id', '$1', `for no key update ${ifLocked}`)}`;

const LOCK_LANES = lockSql('');
const LOCK_FREE_LANES = lockSql('skip locked');

const FIND_LANES = `
  select id from unnest($1::text[], $2::text[]) as asked(app_id, id) where ${placeSql('lane', 'asked.app_id', 'asked.id', '$1')} is not null`;

function byEndpoint(rows: Row[]): Map<string, LockedLane> {
  return new Map(rows.map((row) => [row.endpointId, { ...row, policy: policyOf(row.policy) }]));
}

/** The lock under which an endpoint's health and pending deliveries change, for one shard's. A deleted one is left out. */
export async function lockLanes(sql: Sql, endpoints: EndpointKey[]): Promise<Map<string, LockedLane>> {
  return byEndpoint(endpoints.length > 0 ? await sql<Row>(LOCK_LANES, keyColumns(endpoints)) : []);
}

export async function lockLane(sql: Sql, endpoint: EndpointKey): Promise<LockedLane | undefined> {
  return (await lockLanes(sql, [endpoint])).get(endpoint.id);
}

/** Waits for none: `locked` names those that another transaction holds. A deleted endpoint is in neither. */
export async function lockFreeLanes(
  sql: Sql,
  endpoints: EndpointKey[],
): Promise<{ lanes: Map<string, LockedLane>; locked: Set<string> }> {
  const lanes = byEndpoint(await sql<Row>(LOCK_FREE_LANES, keyColumns(endpoints)));
  const others = endpoints.filter(({ id }) => !lanes.has(id));
  const locked = others.length > 0 ? await sql<{ id: string }>(FIND_LANES, keyColumns(others)) : [];
  return { lanes, locked: new Set(locked.map(({ id }) => id)) };
}
