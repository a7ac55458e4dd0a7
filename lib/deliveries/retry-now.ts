import type { Count } from '@/lib/base/db/count';
import type { Sql } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { Refusal } from '@/lib/base/errors';
import { packIds } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { hastenProbe } from '@/lib/engine/state/command';
import { type EndpointKey, endpointOf } from '@/lib/engine/state/lock';
import { wakeLanes } from '@/lib/engine/state/wake';
import { idRange } from './filter';
import { lockEnabledLane } from './lock-enabled-lane';
import { mergeEndpoints, rangesFor } from './merge-endpoints';
import type { Delivery } from './read-rows';

const BATCH = 1000;
const COUNTED = 20_000;
const PENDING = rangesFor({ statuses: ['pending'] });

// The cap is the operator's limit, which a developer's button must not lift.
const MAY_HASTEN = `track <> 'unplaced' and not (reason is not distinct from 'cap' and due_at > $2)`;

const HASTEN = `
  update teslim.pending_delivery set due_at = $2, reason = null
  where app_id = $3 and id = any($1::uuid[]) and due_at > $2 and ${MAY_HASTEN} returning id`;

const COUNT_WAITING = `
  select count(*)::int as count from teslim.pending_delivery d
  where app_id = $5 and id = any($1::uuid[]) and ${MAY_HASTEN}
    and (due_at > $2 or coalesce($4, (select state = 'open' from teslim.lane where app_id = $5 and endpoint_id = $3)))`;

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

/** Brings forward an endpoint's probe and all its retries. It passes each delivery once, however soon that fails again. */
export async function retryAllNow(ctx: Context, endpoint: EndpointKey, actor: string): Promise<number> {
  const range = idRange('dlv', { before: ctx.clock.now() + 1 });
  let count = 0;
  for (let from: string | undefined = range.from; from !== undefined;) {
    const stretch = { from, to: range.to, order: 'asc', limit: BATCH } as const;
    const ids: string[] = await mergeEndpoints(ctx.db, [endpoint.id], PENDING, stretch);
    count += await ctx.db.sqlTransaction(async (sql) => {
      await lockEnabledLane(sql, endpoint);
      return hasten(ctx, sql, endpoint, ids);
    });
    from = ids[BATCH - 1];
  }
  await ctx.db.sqlTransaction((sql) => hastenProbe(ctx, sql, endpoint, actor));
  return count;
}

/**
 * How many deliveries `retryAllNow` would help: those not yet due, and those behind an open breaker.
 * Whoever shows the count beside a health says whether that one is `blocked`.
 */
export async function countWaiting(
  ctx: Context,
  endpoint: EndpointKey,
  blocked: boolean | null = null,
): Promise<Count> {
  const ids = await mergeEndpoints(ctx.db, [endpoint.id], PENDING, {
    ...idRange('dlv', {}),
    order: 'asc',
    limit: COUNTED,
  });
  const [row] = await byIndex(ctx.db)<{ count: number }>(COUNT_WAITING, [
    packIds('dlv', ids),
    new Date(ctx.clock.now()),
    endpoint.id,
    blocked,
    endpoint.appId,
  ]);
  return { count: row?.count ?? 0, exact: ids.length < COUNTED };
}
