import type { Sql } from '@/lib/base/db/database';
import { Prisma, type Recovery } from '@/lib/base/db/generated/client';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { newId, packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { DeliveryFilter } from '@/lib/deliveries/filter';
import { findMissed, stillMissedSql } from '@/lib/deliveries/missed';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { endpointOf, lockLane } from '@/lib/engine/state/lock';
import { wakeLanes } from '@/lib/engine/state/wake';
import { isHistoryMoving } from '@/lib/upgrade/stage';
import { findReplayed, queueReplayed, type Replay } from './replay';

export type RecoveryKey = Pick<Recovery, 'appId' | 'id'>;

// A batch holds the lane's lock, for which the outcomes of live traffic wait.
const BATCH = 500;

// Fails if another run of the job, or a cancel, got there first.
const MOVE_CURSOR = `
  update teslim.recovery set cursor = $3, updated_at = $4
  where app_id = $5 and id = $1 and cursor = $2 and filter is not null and cancelled_at is null returning true`;

// Asks again, now under the lane's lock: a redelivery or an erasure may have come between.
// Were `app_id` taken from a column, Citus would run it in every shard.
const QUEUE = `
  insert into teslim.pending_delivery
    (id, app_id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id, track, due_at, created_at, seq,
      ordering_key, priority)
  select ($2::uuid[])[array_position($1::uuid[], d.id)], $5::text, d.endpoint_id, d.message_id, d.kind, d.event_type,
    'recover', d.id, $3, 'recovery', $4, $4, message.seq, message.ordering_key,
    coalesce((select priority from teslim.event_type where name = d.event_type collate "default"), 'normal')
  from teslim.finished_delivery d,
    lateral (select seq, ordering_key from teslim.message where app_id = $5 and id = d.message_id limit 1) as message
  where d.app_id = $5 and d.id = any($1::uuid[]) and ${stillMissedSql('$3', onlyApp('$5'))}`;

const FINISH = `
  update teslim.recovery set filter = null,
    total = (select count(*) from teslim.delivery where recovery_id = $1 and ${inShard(onlyApp('$2'))})
  where app_id = $2 and id = $1`;

const UNTRIED = `
  select id from teslim.pending_delivery where recovery_id = $1 and attempt_count = 0 and ${inShard(onlyApp('$2'))} limit ${BATCH}`;

async function queueMissed(sql: Sql, { appId, id }: Recovery, sourceIds: string[], now: Date): Promise<void> {
  const copies = sourceIds.map(() => newId('dlv', now.getTime()));
  await sql(QUEUE, [packIds('dlv', sourceIds), packIds('dlv', copies), id, now, appId]);
}

/** False once all is queued. */
async function queueBatch(ctx: Context, recovery: Recovery): Promise<boolean> {
  const { appId, id, cursor, filter } = recovery;
  const endpoint = endpointOf(recovery);
  const stretch = { order: 'asc', limit: BATCH, cursor } as const;
  const replay = recovery.kind === 'recover' ? null : (filter as Replay);
  const { ids, stoppedAt } = await (replay
    ? findReplayed(ctx.db, endpoint, replay, stretch)
    : findMissed(ctx.db, endpoint, filter as DeliveryFilter, stretch));
  return ctx.db.sqlTransaction(async (sql) => {
    const lane = await lockLane(sql, endpoint);
    const now = new Date(ctx.clock.now());
    if ((await sql(MOVE_CURSOR, [id, cursor, stoppedAt ?? cursor, now, appId])).length === 0) return true;
    // At an endpoint that has been disabled since, every further delivery would only be skipped.
    const stopped = !lane || lane.health.disabled !== null;
    const [queues, ends] = [!stopped && ids.length > 0, stopped || stoppedAt === null];
    if (queues) await (replay ? queueReplayed(sql, recovery, replay, ids, now) : queueMissed(sql, recovery, ids, now));
    if (ends) await sql(FINISH, [id, appId]);
    // An ordered endpoint sends none of what Recover makes until all is queued.
    if (lane && (queues || ends)) await wakeLanes(sql, [endpoint], now.getTime());
    return !ends;
  });
}

async function withdrawBatch(ctx: Context, { appId, id, endpointId }: Recovery): Promise<void> {
  const withdrawn = await ctx.db.sqlTransaction(async (sql) => {
    await lockLane(sql, { appId, id: endpointId });
    const untried = await sql<{ id: string }>(UNTRIED, [id, appId]);
    return cancelDeliveries(
      sql,
      appId,
      untried.map((delivery) => spellId('dlv', delivery.id)),
      ctx.clock.now(),
    );
  });
  if (withdrawn < BATCH)
    await ctx.db.prisma.recovery.updateMany({ where: { appId, id }, data: { filter: Prisma.DbNull } });
}

/** Makes some more of a recovery's deliveries or, once it is cancelled, ends some of those not yet tried. False once it is done. */
export async function advanceRecovery(ctx: Context, { appId, id }: RecoveryKey): Promise<boolean> {
  const recovery = await ctx.db.prisma.recovery.findFirst({ where: { appId, id } });
  if (!recovery?.filter) return false;
  // It would pass over what has yet to move. The run of each minute takes it up again.
  if (!recovery.cancelledAt && (await isHistoryMoving(ctx))) return false;
  if (!recovery.cancelledAt) return queueBatch(ctx, recovery);
  await withdrawBatch(ctx, recovery);
  return true;
}
