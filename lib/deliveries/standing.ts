import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { byIndex } from '@/lib/base/db/planning';
import { onlyApp } from '@/lib/base/db/shards';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { placeInLineSql } from '@/lib/engine/state/lines';
import type { Delay, PendingDelivery } from '@/policy/delivery';
import type { Health } from '@/policy/health';
import type { Place } from '@/policy/order';
import type { Pace } from '@/policy/pace';
import type { Policy } from '@/policy/schema';
import type { Delivery } from './read-rows';

/** What explains the deliveries of one endpoint. */
export type Standing = {
  url: string;
  format: BodyFormat;
  health: Health;
  policy: Policy;
  policyName: string;
  pace: Pace;
  /** A worker is sending to it. One that died with no peer to notice keeps its lanes, so its heartbeat counts too. */
  held: boolean;
};

const READ = `
  select e.id, e.url, e.format, l.health, ${policyRefSql('a', 'e')} as ref, l.worker_id as "workerId",
    json_build_object(
      'ordered', e.ordered, 'maxConcurrency', e.max_concurrency, 'throttleRate', coalesce(e.throttle_rate, a.throttle_rate)
    ) as pace
  from teslim.endpoint e join teslim.lane l on (l.app_id, l.endpoint_id) = (e.app_id, e.id)
  join teslim.application a on a.id = e.app_id
  where e.app_id = $1 and e.id = any($2::text[])`;

const FIND_ALIVE = `select id from teslim.worker where id = any($1::text[]) and seen_at > now() - interval '10 seconds'`;

type Row = Omit<Standing, 'policy' | 'policyName' | 'held'> & { id: string; ref: PolicyRef; workerId: string | null };

/** By endpoint. A deleted one has none. */
export async function readStandings(
  ctx: Context,
  appId: string,
  endpointIds: string[],
): Promise<Map<string, Standing>> {
  const rows = await byIndex(ctx.db)<Row>(READ, [appId, endpointIds]);
  const workerIds = rows.flatMap(({ workerId }) => workerId ?? []);
  const alive = workerIds.length > 0 ? await ctx.db.sql<{ id: string }>(FIND_ALIVE, [workerIds]) : [];
  return new Map(
    rows.map(({ id, ref, workerId, ...row }) => [
      id,
      { ...row, policy: policyOf(ref), policyName: ref.name, held: alive.some((worker) => worker.id === workerId) },
    ]),
  );
}

const READ_PLACES = `
  select d.id, ${placeInLineSql(onlyApp('$1'))} as place
  from teslim.pending_delivery d where app_id = $1 and id = any($2::uuid[])`;

/** With its `place`, if it is pending at an ordered endpoint. */
export type PlacedDelivery = Delivery & { place?: Place };

export async function withPlaces(
  ctx: Context,
  standings: Map<string, Standing>,
  deliveries: Delivery[],
): Promise<PlacedDelivery[]> {
  const ordered = deliveries.filter(({ track, endpointId }) => track && standings.get(endpointId)?.pace.ordered);
  if (!ordered[0]) return deliveries;
  const ids = ordered.map(({ id }) => id);
  const rows = await byIndex(ctx.db)<{ id: string; place: Place }>(READ_PLACES, [
    ordered[0].appId,
    packIds('dlv', ids),
  ]);
  const places = new Map(rows.map(({ id, place }) => [spellId('dlv', id), place]));
  return deliveries.map((delivery) => ({ ...delivery, place: places.get(delivery.id) }));
}

/** Null for a delivery that has finished. */
export function asPending({
  track,
  priority,
  dueAt,
  createdAt,
  reason,
  ...delivery
}: PlacedDelivery): PendingDelivery | null {
  if (!track || !priority || !dueAt) return null;
  return {
    ...delivery,
    track,
    priority,
    dueAt: dueAt.getTime(),
    createdAt: createdAt.getTime(),
    reason: reason as Delay | null,
  };
}
