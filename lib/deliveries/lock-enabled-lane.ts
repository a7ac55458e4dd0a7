import type { Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { type EndpointKey, type LockedLane, lockLane } from '@/lib/engine/state/lock';

/** For whoever sends something by hand. Under this lock, two clicks take turns. */
export async function lockEnabledLane(sql: Sql, endpoint: EndpointKey): Promise<LockedLane> {
  const lane = await lockLane(sql, endpoint);
  if (!lane) throw noSuchEndpoint(endpoint.id);
  if (lane.health.disabled) throw new Refusal('endpoint-disabled');
  return lane;
}
