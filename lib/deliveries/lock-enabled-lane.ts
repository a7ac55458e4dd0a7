import type { Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { type LockedLane, lockLanes } from '@/lib/engine/state/lock';

/** For whoever sends something by hand. Under this lock, two clicks take turns. */
export async function lockEnabledLane(sql: Sql, endpointId: string): Promise<LockedLane> {
  const lane = (await lockLanes(sql, [endpointId])).get(endpointId);
  if (!lane) throw noSuchEndpoint(endpointId);
  if (lane.health.disabled) throw new Refusal('endpoint-disabled');
  return lane;
}
