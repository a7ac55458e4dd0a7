import type { Sql } from '@/lib/db/database';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { Refusal } from '@/lib/errors';

const LOCK = 'select state from teslim.lane where endpoint_id = $1 for no key update';

/** Whoever adds or changes an endpoint's deliveries by hand holds this, as the worker does. Null once it is deleted. */
export async function lockLane(sql: Sql, endpointId: string): Promise<{ state: string } | null> {
  const [lane] = await sql<{ state: string }>(LOCK, [endpointId]);
  return lane ?? null;
}

export async function lockEnabledLane(sql: Sql, endpointId: string): Promise<void> {
  const lane = await lockLane(sql, endpointId);
  if (!lane) throw noSuchEndpoint(endpointId);
  if (lane.state === 'disabled') throw new Refusal('conflict', 'This endpoint is disabled. Activate it first.');
}
