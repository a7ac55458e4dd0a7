import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { packIds } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { inLine, leaderSql, lineOf } from '@/lib/engine/state/lines';
import { endpointOf, lockLane } from '@/lib/engine/state/lock';
import { followersSql } from '@/lib/engine/state/ranges';
import { isActive } from '@/policy/health';
import { inTheWay } from '@/policy/order';
import type { HeldLane } from './held-lane';
import type { View } from './read-lanes';

// The lane's outcomes wait while this many rows are written.
const PAGE_ROWS = 1000;

const APP = onlyApp('$1');

// Each line is walked on from the first delivery that was in the way, so those that follow already are not passed again.
const LINE_UP = `
  with lines as materialized (
    select endpoint_id, origin, ordering_key, min(seq) as seq
    from unnest($3::uuid[]) as asked(id), lateral (select * from teslim.pending_delivery where app_id = $1 and id = asked.id limit 1) as d
    where (select ordered from teslim.endpoint where app_id = $1 and id = $2) group by 1, 2, 3
  ), found as materialized (
    select leader.ctid as leader, rest.ctid as follower
    from lines, lateral (${leaderSql(lineOf('lines'), APP)}) as leader, lateral (
      select ctid, track, line_role from teslim.pending_delivery d
      where ${inLine('d', lineOf('lines'))} and d.seq >= greatest(lines.seq, leader.seq + 1) and ${inShard(APP)}
      order by d.seq limit (select ${PAGE_ROWS} / count(*) + 1 from lines)
    ) as rest
    where rest.track in ('first', 'held', 'recovery') and rest.line_role is distinct from 'follows'
  ), leaders as (
    update teslim.pending_delivery set line_role = 'leads'
    where ctid = any(array(select distinct leader from found)) and line_role is distinct from 'leads' and ${inShard(APP)}
  ), followers as (
    update teslim.pending_delivery set line_role = 'follows' where ctid = any(array(select follower from found)) and ${inShard(APP)}
  ), noted as (
    update teslim.lane set has_followers = true where app_id = $1 and endpoint_id = $2 and not has_followers
  )
  select from found limit 1`;

const RELEASE = `
  with released as (
    update teslim.pending_delivery set line_role = null
    where ctid = any(array(select d.ctid from ${followersSql({ appIds: APP, endpointId: '$2', limit: String(PAGE_ROWS) })}))
      and ${inShard(APP)} returning true
  )
  update teslim.lane set has_followers = false where app_id = $1 and endpoint_id = $2 and not exists (select from released)`;

function underLock<Row>(ctx: Context, lane: HeldLane, statement: string, ...values: unknown[]): Promise<Row[]> {
  return ctx.db.sqlTransaction(async (sql: Sql) => {
    await lockLane(sql, endpointOf(lane));
    return sql<Row>(statement, [lane.appId, lane.endpointId, ...values]);
  }, BY_KEY);
}

/**
 * Takes deliveries that wait behind another out of a lane's reads or, once the endpoint is no longer ordered, puts some
 * back. True if there is then more to read.
 */
export async function lineUp(ctx: Context, lane: HeldLane, view: View): Promise<boolean> {
  if (!view.ordered) return underLock(ctx, lane, RELEASE).then(() => true);
  if (!isActive(view.health)) return false;
  const breakerClosed = view.health.breaker.state === 'closed';
  const ids = inTheWay(view.pending, { pageSize: view.maxConcurrency, breakerClosed }).map(({ id }) => id);
  return ids.length > 0 && (await underLock(ctx, lane, LINE_UP, packIds('dlv', ids))).length > 0;
}
