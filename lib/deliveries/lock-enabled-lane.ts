import type { Sql } from '@/lib/db/database';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { Refusal } from '@/lib/errors';
import { type LockedLane, lockLanes } from '@/lib/lanes/lock';

/** For whoever sends something by hand. Under this lock, two clicks take turns. */
export async function lockEnabledLane(sql: Sql, endpointId: string): Promise<LockedLane> {
  const lane = (await lockLanes(sql, [endpointId])).get(endpointId);
  if (!lane) throw noSuchEndpoint(endpointId);
  if (lane.health.disabled) throw new Refusal('endpoint-disabled');
  return lane;
}
