import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { inRange } from '@/lib/engine/state/ranges';
import type { Delay, PendingDelivery } from '@/policy/delivery';
import type { Health } from '@/policy/health';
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
  /** At an ordered endpoint, the number of the delivery that the others of its origin wait behind. */
  heads: Partial<Record<Delivery['origin'], number | null>> | null;
};

const headSql = (origin: Delivery['origin']): string => `'${origin}', (
  select seq from teslim.pending_delivery d
  where ${inRange('d', 'e.id', 'order')} and origin = '${origin}' and seq is not null order by seq limit 1)`;

const READ = `
  select e.id, e.url, e.format, l.health, ${policyRefSql('a', 'e')} as ref,
    exists (select from teslim.worker w where w.id = l.worker_id and w.seen_at > now() - interval '10 seconds') as held,
    json_build_object(
      'ordered', e.ordered, 'maxConcurrency', e.max_concurrency, 'throttleRate', coalesce(e.throttle_rate, a.throttle_rate)
    ) as pace,
    case when e.ordered then json_build_object(${headSql('publish')}, ${headSql('recover')}) end as heads
  from teslim.endpoint e join teslim.lane l on (l.app_id, l.endpoint_id) = (e.app_id, e.id)
  join teslim.application a on a.id = e.app_id
  where e.app_id = $1 and e.id = any($2::text[])`;

/** By endpoint. A deleted one has none. */
export async function readStandings(
  ctx: Context,
  appId: string,
  endpointIds: string[],
): Promise<Map<string, Standing>> {
  const rows = await byIndex(ctx.db)<Omit<Standing, 'policy' | 'policyName'> & { id: string; ref: PolicyRef }>(READ, [
    appId,
    endpointIds,
  ]);
  return new Map(rows.map(({ id, ref, ...row }) => [id, { ...row, policy: policyOf(ref), policyName: ref.name }]));
}

/** Null for a delivery that has finished. */
export function asPending({
  track,
  priority,
  dueAt,
  createdAt,
  reason,
  ...delivery
}: Delivery): PendingDelivery | null {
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

/** One that was sent by hand stands outside the order. */
export function isBehindInOrder({ origin, track, seq }: Delivery, { heads }: Standing): boolean {
  const head = heads?.[origin] ?? null;
  return head !== null && seq !== null && track !== 'bypass' && seq > head;
}
