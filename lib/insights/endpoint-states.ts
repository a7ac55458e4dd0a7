import { countUpTo, type Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { byShard, inShard } from '@/lib/base/db/shards';
import { oldestPendingSql } from '@/lib/engine/state/ranges';
import { describeLastError, type Health, type HealthDescription, type HealthState } from '@/policy/health';

/** `teslim.rank_of` has the same order. */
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

const READ = `
  select e.app_id as "appId", e.id as "endpointId", e.url, e.description, l.state, l.health, pending.*
  from teslim.endpoint e join teslim.lane l on (l.app_id, l.endpoint_id) = (e.app_id, e.id), lateral (
    select count(*)::int as count, min(created_at) as "oldestPendingAt" from (${oldestPendingSql('e.id', '$3', '$1')}) counted
  ) pending
  where e.app_id = any($1::text[]) and ${inShard('$1', 'l.app_id')}
  order by array_position($2::text[], l.state), e.id`;

/** These applications' endpoints, each application's worst first, and each with up to `limit` of its pending deliveries counted. */
export async function readEndpointStates(db: Database, appIds: string[], limit: number): Promise<EndpointState[]> {
  const rows = await byShard(db, appIds, String, (own) => byIndex(db)<Row>(READ, [own, WORST_FIRST, limit + 1]));
  return rows.map(({ count, health, ...row }) => ({
    ...row,
    confirmed: health.confirmed,
    disabledReason: health.disabled?.reason ?? null,
    lastError: describeLastError(health),
    lastSuccessAt: health.lastSuccessAt,
    pending: countUpTo(count, limit),
  }));
}
