import { type Count, countUpTo } from '@/lib/base/db/count';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { inLine, lineOf } from '@/lib/engine/state/lines';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { followersSql, headsSql } from '@/lib/engine/state/ranges';
import { type DueLine, forecast, type HeldBy } from '@/policy/concurrency';
import type { Instant } from '@/policy/time';
import { readStandings } from './standing';

export type EndpointBacklog = { due: Count; heldBy: HeldBy | null; goneAt: Instant | null };

const COUNTED = 20_000;

const DUE = { appIds: onlyApp('$4'), endpointId: '$1', where: 'd.due_at <= $2', limit: 'all' };

const COUNT_DUE = `
  with due as (
    select d.endpoint_id, d.origin, d.ordering_key from ${headsSql({ ...DUE, tracks: ['first', 'held', 'recovery', 'bypass'] })}
    union all
    select d.endpoint_id, d.origin, d.ordering_key from ${followersSql(DUE)}
    limit ${COUNTED + 1}
  )
  select (select count(*)::int from due), (
    select coalesce(json_agg(json_build_object('due', count, 'waitMs', coalesce((
      select greatest(date_part('epoch', due_at - $2) * 1000, 0) from teslim.pending_delivery d
      where ${inLine('d', lineOf('line'))} and ${inShard(DUE.appIds)} order by seq limit 1), 0))), '[]')
    from (select *, count(*) from due where $3 group by 1, 2, 3) as line
  ) as lines`;

/** The deliveries that only an endpoint's pace keeps waiting, those in flight included. */
export async function readEndpointBacklog(
  ctx: Context,
  { appId, id: endpointId }: EndpointKey,
): Promise<EndpointBacklog> {
  const standing = (await readStandings(ctx, appId, [endpointId])).get(endpointId);
  if (!standing) throw noSuchEndpoint(endpointId);
  const now = ctx.clock.now();
  const [row] = await byIndex(ctx.db)<{ count: number; lines: DueLine[] }>(COUNT_DUE, [
    endpointId,
    new Date(now),
    standing.pace.ordered,
    appId,
  ]);
  const due = countUpTo(row?.count ?? 0, COUNTED);
  const outlook = forecast(standing.policy, standing.health, standing.pace, due.count, row?.lines);
  return { due, heldBy: outlook?.heldBy ?? null, goneAt: outlook && now + outlook.leftMs };
}
