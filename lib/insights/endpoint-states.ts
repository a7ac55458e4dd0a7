import { countUpTo, type Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { describeLastError, type Health, type HealthDescription, type HealthState } from '@/policy/health';

export const WORST_FIRST: HealthState[] = ['disabled', 'open', 'half-open', 'failing', 'paused', 'healthy'];

export type EndpointState = Pending &
  Pick<HealthDescription, 'state' | 'confirmed' | 'disabledReason' | 'lastError' | 'lastSuccessAt'> & {
    appId: string;
    endpointId: string;
    url: string;
    description: string;
  };

type Row = Pick<EndpointState, 'appId' | 'endpointId' | 'url' | 'description' | 'state' | 'oldestPendingAt'> & {
  count: number;
  health: Health;
};

// `any(array[…])` keeps the planner on the endpoint's index: see lib/deliveries/merge-endpoints.ts.
const READ = `
  select e.app_id as "appId", e.id as "endpointId", e.url, e.description, l.state, l.health, pending.count,
    (select created_at from teslim.delivery where id = pending.oldest) as "oldestPendingAt"
  from teslim.endpoint e join teslim.lane l on l.endpoint_id = e.id, lateral (
    select count(*)::int as count, min(id) as oldest from (
      select d.id from teslim.delivery d where d.endpoint_id = any(array[e.id]) and d.status = 'pending'
      order by d.endpoint_id, d.id limit $3
    ) counted
  ) pending
  where e.app_id = any($1::text[])
  order by array_position($2::text[], l.state), e.id`;

/** These applications' endpoints, worst first, each with up to `limit` of its pending deliveries counted. */
export async function readEndpointStates(db: Database, appIds: string[], limit: number): Promise<EndpointState[]> {
  const rows = await byIndex(db)<Row>(READ, [appIds, WORST_FIRST, limit + 1]);
  return rows.map(({ count, health, ...row }) => ({
    ...row,
    confirmed: health.confirmed,
    disabledReason: health.disabled?.reason ?? null,
    lastError: describeLastError(health),
    lastSuccessAt: health.lastSuccessAt,
    pending: countUpTo(count, limit),
  }));
}
