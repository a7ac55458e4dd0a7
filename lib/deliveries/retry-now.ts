import type { Count } from '@/lib/base/db/count';
import type { Sql } from '@/lib/base/db/database';
import type { Delivery } from '@/lib/base/db/generated/client';
import { byIndex } from '@/lib/base/db/planning';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { hastenProbe } from '@/lib/engine/state/command';
import { wakeLanes } from '@/lib/engine/state/wake';
import { idRange } from './filter';
import { lockEnabledLane } from './lock-enabled-lane';
import { mergeEndpoints, rangesFor } from './merge-endpoints';

const BATCH = 1000;
const COUNTED = 20_000;
const PENDING = rangesFor({ statuses: ['pending'] });

// The cap is the operator's limit, which a developer's button must not lift.
const MAY_HASTEN = `track <> 'unplaced' and not (reason is not distinct from 'cap' and due_at > $2)`;

const HASTEN = `
  update teslim.delivery set due_at = $2, reason = null
  where id = any($1::text[]) and due_at > $2 and ${MAY_HASTEN} returning id`;

const COUNT_WAITING = `
  select count(*)::int as count from teslim.delivery d
  where id = any($1::text[]) and ${MAY_HASTEN}
    and (due_at > $2 or coalesce($4, (select state = 'open' from teslim.lane where endpoint_id = $3)))`;

async function hasten(ctx: Context, sql: Sql, endpointId: string, ids: string[]): Promise<number> {
  const { length } = await sql(HASTEN, [ids, new Date(ctx.clock.now())]);
  if (length > 0) await wakeLanes(sql, [endpointId]);
  return length;
}

export async function retryNow(
  ctx: Context,
  { id, endpointId, status, track, reason, dueAt }: Delivery,
): Promise<void> {
  if (status !== 'pending') throw new Refusal('already-finished');
  if (track === 'unplaced' || (reason === 'cap' && Number(dueAt) > ctx.clock.now())) {
    throw new Refusal('waits-for-cap');
  }
  await ctx.db.sqlTransaction(async (sql) => {
    await lockEnabledLane(sql, endpointId);
    await hasten(ctx, sql, endpointId, [id]);
  });
}

/** Brings forward an endpoint's probe and all its retries. It passes each delivery once, however soon that fails again. */
export async function retryAllNow(ctx: Context, endpointId: string, actor: string): Promise<number> {
  const range = idRange('dlv', { before: ctx.clock.now() + 1 });
  let count = 0;
  for (let from: string | undefined = range.from; from !== undefined;) {
    const stretch = { from, to: range.to, order: 'asc', limit: BATCH } as const;
    const ids: string[] = await mergeEndpoints(ctx.db, [endpointId], PENDING, stretch);
    count += await ctx.db.sqlTransaction(async (sql) => {
      await lockEnabledLane(sql, endpointId);
      return hasten(ctx, sql, endpointId, ids);
    });
    from = ids[BATCH - 1];
  }
  await ctx.db.sqlTransaction((sql) => hastenProbe(ctx, sql, endpointId, actor));
  return count;
}

/**
 * How many deliveries `retryAllNow` would help: those not yet due, and those behind an open breaker.
 * Whoever shows the count beside a health says whether that one is `blocked`.
 */
export async function countWaiting(ctx: Context, endpointId: string, blocked: boolean | null = null): Promise<Count> {
  const ids = await mergeEndpoints(ctx.db, [endpointId], PENDING, {
    ...idRange('dlv', {}),
    order: 'asc',
    limit: COUNTED,
  });
  const [row] = await byIndex(ctx.db)<{ count: number }>(COUNT_WAITING, [
    ids,
    new Date(ctx.clock.now()),
    endpointId,
    blocked,
  ]);
  return { count: row?.count ?? 0, exact: ids.length < COUNTED };
}
