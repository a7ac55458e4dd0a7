import type { Count } from '@/lib/base/db/count';
import type { Sql } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { packIds } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { hastenProbe } from '@/lib/engine/state/command';
import { type EndpointKey, endpointOf, lockLanes } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { wakeLanes } from '@/lib/engine/state/wake';
import { idRange, type IdRange } from './filter';
import { lockEnabledLane } from './lock-enabled-lane';
import { mergeEndpoints, rangesFor } from './merge-endpoints';
import { COUNTED } from './missed';
import type { Delivery } from './read-rows';

const BATCH = 1000;
const PENDING = rangesFor({ statuses: ['pending'] });

// The cap is the operator's limit, which a developer's button must not lift.
const MAY_HASTEN = `track <> 'unplaced' and not (reason is not distinct from 'cap' and due_at > $2)`;

const HASTEN = `
  update teslim.pending_delivery set due_at = $2, reason = null
  where app_id = $3 and id = any($1::uuid[]) and due_at > $2 and ${MAY_HASTEN} returning id`;

const COUNT_WAITING = `
  select count(*)::int as seen, count(*) filter (where ${MAY_HASTEN}
    and (due_at > $2 or coalesce($4, (select state = 'open' from teslim.lane where app_id = $5 and endpoint_id = $3))))::int as count
  from (select * from teslim.pending_delivery d where ${inRange('d', '$3', 'list')} and ${inShard(onlyApp('$5'))}
    order by id limit $1) as oldest`;

async function hasten(ctx: Context, sql: Sql, endpoint: EndpointKey, ids: string[]): Promise<number> {
  const now = ctx.clock.now();
  const { length } = await sql(HASTEN, [packIds('dlv', ids), new Date(now), endpoint.appId]);
  if (length > 0) await wakeLanes(sql, [endpoint], now);
  return length;
}

export async function retryNow(ctx: Context, delivery: Delivery): Promise<void> {
  const { id, status, track, reason, dueAt } = delivery;
  const endpoint = endpointOf(delivery);
  if (status !== 'pending') throw new Refusal('already-finished');
  if (track === 'unplaced' || (reason === 'cap' && Number(dueAt) > ctx.clock.now())) {
    throw new Refusal('waits-for-cap');
  }
  await ctx.db.sqlTransaction(async (sql) => {
    await lockEnabledLane(sql, endpoint);
    await hasten(ctx, sql, endpoint, [id]);
  });
}

// A second click starts over.
const LEAVE_TO_JOB = `
  insert into teslim.hastening values ($1, $2, $3, $4)
  on conflict (app_id, endpoint_id) do update set cursor = excluded.cursor, until = excluded.until`;

// Either fails if another run of the job, or another click, got there first.
const UNCHANGED = 'app_id = $1 and endpoint_id = $2 and cursor = $3 and until = $4 returning true';
const MOVE_CURSOR = `update teslim.hastening set cursor = $5 where ${UNCHANGED}`;
const FINISH = `delete from teslim.hastening where ${UNCHANGED}`;

async function nextBatch(
  ctx: Context,
  endpoint: EndpointKey,
  range: IdRange,
): Promise<{ ids: string[]; cursor?: string }> {
  const ids = await mergeEndpoints(ctx.db, [endpoint], PENDING, { ...range, order: 'asc', limit: BATCH + 1 });
  return { ids: ids.slice(0, BATCH), cursor: ids.length > BATCH ? ids[BATCH - 1] : undefined };
}

/**
 * Brings forward an endpoint's probe and all its retries: the first of them at once and, if there are `more`, the rest
 * in a job. It passes each delivery once, however soon that fails again.
 */
export async function retryAllNow(
  ctx: Context,
  endpoint: EndpointKey,
  actor: string,
): Promise<{ count: number; more?: true }> {
  const range = idRange('dlv', { before: ctx.clock.now() + 1 });
  const { ids, cursor } = await nextBatch(ctx, endpoint, range);
  const count = await ctx.db.sqlTransaction(async (sql) => {
    await lockEnabledLane(sql, endpoint);
    if (cursor) {
      await sql(LEAVE_TO_JOB, [endpoint.appId, endpoint.id, cursor, range.to]);
      await addJobs(sql, [{ task: 'hasten', payload: {} }]);
    }
    return hasten(ctx, sql, endpoint, ids);
  });
  await ctx.db.sqlTransaction((sql) => hastenProbe(ctx, sql, endpoint, actor));
  return cursor ? { count, more: true } : { count };
}

/** Does some of what `retryAllNow` has left. False once it is done. */
export async function hastenSome(ctx: Context, endpoint: EndpointKey): Promise<boolean> {
  const left = await ctx.db.prisma.hastening.findFirst({ where: { appId: endpoint.appId, endpointId: endpoint.id } });
  if (!left) return false;
  const { ids, cursor } = await nextBatch(ctx, endpoint, { from: left.cursor, to: left.until });
  await ctx.db.sqlTransaction(async (sql) => {
    const enabled = (await lockLanes(sql, [endpoint])).get(endpoint.id)?.health.disabled === null;
    const values = [endpoint.appId, endpoint.id, left.cursor, left.until];
    const moved = await (enabled && cursor ? sql(MOVE_CURSOR, [...values, cursor]) : sql(FINISH, values));
    if (enabled && moved.length > 0) await hasten(ctx, sql, endpoint, ids);
  });
  return true;
}

/**
 * How many deliveries `retryAllNow` would help: those not yet due, and those behind an open breaker.
 * Whoever shows the count beside a health says whether that one is `blocked`.
 */
export async function countWaiting(
  ctx: Context,
  endpoint: EndpointKey,
  { blocked, limit = COUNTED }: { blocked?: boolean; limit?: number },
): Promise<Count> {
  const values = [limit, new Date(ctx.clock.now()), endpoint.id, blocked, endpoint.appId];
  const [row] = await byIndex(ctx.db)<{ seen: number; count: number }>(COUNT_WAITING, values);
  return { count: row?.count ?? 0, exact: (row?.seen ?? 0) < limit };
}
