import { type Count, countUpTo } from '@/lib/base/db/count';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { headsSql } from '@/lib/engine/state/ranges';
import { forecast, type HeldBy } from '@/policy/concurrency';
import type { Instant } from '@/policy/time';
import { readStandings } from './standing';

export type EndpointBacklog = { due: Count; heldBy: HeldBy | null; goneAt: Instant | null };

const COUNTED = 20_000;

const COUNT_DUE = `
  select count(*)::int as count from (
    select from ${headsSql({ endpointId: '$1', tracks: ['first', 'held', 'recovery', 'bypass'], where: 'd.due_at <= $2', limit: 'all' })}
    limit ${COUNTED + 1}
  ) as due`;

/** The deliveries that only an endpoint's pace keeps waiting, those in flight included. */
export async function readEndpointBacklog(
  ctx: Context,
  { appId, id: endpointId }: EndpointKey,
): Promise<EndpointBacklog> {
  const standing = (await readStandings(ctx, appId, [endpointId])).get(endpointId);
  if (!standing) throw noSuchEndpoint(endpointId);
  const now = ctx.clock.now();
  const [row] = await byIndex(ctx.db)<{ count: number }>(COUNT_DUE, [endpointId, new Date(now)]);
  const due = countUpTo(row?.count ?? 0, COUNTED);
  const outlook = forecast(standing.policy, standing.health, standing.pace, due.count);
  return { due, heldBy: outlook?.heldBy ?? null, goneAt: outlook && now + outlook.leftMs };
}
