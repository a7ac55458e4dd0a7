import { Prisma, type Recovery } from '@/lib/base/db/generated/client';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { DeliveryFilter } from '@/lib/deliveries/filter';
import { findMissed, stillMissedSql } from '@/lib/deliveries/missed';
import { cancelDeliveries } from '@/lib/engine/state/cancel-deliveries';
import { lockLanes } from '@/lib/engine/state/lock';
import { wakeLanes } from '@/lib/engine/state/wake';

// A batch holds the lane's lock, for which the outcomes of live traffic wait.
const BATCH = 500;

// Fails if another run of the job, or a cancel, got there first.
const MOVE_CURSOR = `
  update teslim.recovery set cursor = $3, updated_at = $4
  where id = $1 and cursor = $2 and filter is not null and cancelled_at is null returning true`;

// Asks again, now under the lane's lock: a redelivery or an erasure may have come between.
const QUEUE = `
  insert into teslim.delivery
    (id, app_id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id, status, track, due_at, created_at, seq)
  select ($2::text[])[array_position($1::text[], d.id)], d.app_id, d.endpoint_id, d.message_id, d.kind, d.event_type,
    'recover', d.id, $3, 'pending', 'recovery', $4, $4,
    (select seq from teslim.message where app_id = d.app_id and id = d.message_id)
  from teslim.delivery d where d.id = any($1::text[]) and ${stillMissedSql('$3')}`;

const FINISH = `
  update teslim.recovery set filter = null, total = (select count(*) from teslim.delivery where recovery_id = $1) where id = $1`;

const UNTRIED = `
  select id from teslim.delivery where recovery_id = $1 and status = 'pending' and attempt_count = 0 limit ${BATCH}`;

async function queueBatch(ctx: Context, { id, endpointId, cursor, filter }: Recovery): Promise<void> {
  const stretch = { order: 'asc', limit: BATCH, cursor } as const;
  const { ids, stoppedAt } = await findMissed(ctx.db, endpointId, filter as DeliveryFilter, stretch);
  await ctx.db.sqlTransaction(async (sql) => {
    const lane = (await lockLanes(sql, [endpointId])).get(endpointId);
    const now = new Date(ctx.clock.now());
    if ((await sql(MOVE_CURSOR, [id, cursor, stoppedAt ?? cursor, now])).length === 0) return;
    // At an endpoint that has been disabled since, every further delivery would only be skipped.
    const stopped = !lane || lane.health.disabled !== null;
    const [queues, ends] = [!stopped && ids.length > 0, stopped || stoppedAt === null];
    if (queues) await sql(QUEUE, [ids, ids.map(() => newId('dlv', now.getTime())), id, now]);
    if (ends) await sql(FINISH, [id]);
    // An ordered endpoint sends none of them until all are queued.
    if (lane && (queues || ends)) await wakeLanes(sql, [endpointId]);
  });
}

async function withdrawBatch(ctx: Context, { id, endpointId }: Recovery): Promise<void> {
  const withdrawn = await ctx.db.sqlTransaction(async (sql) => {
    await lockLanes(sql, [endpointId]);
    const untried = await sql<{ id: string }>(UNTRIED, [id]);
    return cancelDeliveries(
      sql,
      untried.map((delivery) => delivery.id),
      ctx.clock.now(),
    );
  });
  if (withdrawn < BATCH) await ctx.db.prisma.recovery.updateMany({ where: { id }, data: { filter: Prisma.DbNull } });
}

/** Makes some more of a recovery's deliveries or, once it is cancelled, ends some of those not yet tried. False once it is done. */
export async function advanceRecovery(ctx: Context, id: string): Promise<boolean> {
  const recovery = await ctx.db.prisma.recovery.findUnique({ where: { id } });
  if (!recovery?.filter) return false;
  await (recovery.cancelledAt ? withdrawBatch(ctx, recovery) : queueBatch(ctx, recovery));
  return true;
}
