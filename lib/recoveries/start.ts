import type { Recovery } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { DeliveryFilter } from '@/lib/deliveries/filter';
import { lockEnabledLane } from '@/lib/deliveries/lock-enabled-lane';
import { countMissed, MOST_COUNTED } from '@/lib/deliveries/missed';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import type { Instant } from '@/policy/time';
import type { RecoveryKind } from './kinds';
import { type AskedReplay, countReplayed, planReplay, type Replay } from './replay';
import { runningRecoveries } from './running';

/** What is published after the click is no part of a recovery, or one at a failing endpoint would never end. */
export function upToNow(filter: DeliveryFilter, now: Instant): DeliveryFilter & { before: Instant } {
  return { ...filter, before: Math.min(filter.before ?? Infinity, now + 1) };
}

export async function startRecovery(
  ctx: Context,
  endpoint: EndpointKey,
  wanted: DeliveryFilter,
  counted?: number,
): Promise<Recovery> {
  await requireWholeHistory(ctx);
  const filter = upToNow(wanted, ctx.clock.now());
  const total = counted ?? (await countMissed(ctx.db, endpoint, filter, MOST_COUNTED)).count;
  return start(ctx, endpoint, { kind: 'recover', filter, total });
}

export async function startReplay(ctx: Context, endpoint: EndpointKey, asked: AskedReplay): Promise<Recovery> {
  await requireWholeHistory(ctx);
  const filter = await planReplay(ctx, endpoint.appId, asked);
  const { count: total } = await countReplayed(ctx.db, endpoint, filter, MOST_COUNTED);
  return start(ctx, endpoint, { kind: asked.kind, filter, total });
}

function start(
  ctx: Context,
  endpoint: EndpointKey,
  work: { kind: RecoveryKind; filter: DeliveryFilter | Replay; total: number },
): Promise<Recovery> {
  const now = ctx.clock.now();
  return ctx.db.transaction(async ({ prisma, sql }) => {
    const { appId, endpointId } = await lockEnabledLane(sql, endpoint);
    const running = (await runningRecoveries(sql, [endpoint])).get(endpointId);
    if (running) throw new Refusal('recovery-running', { id: running });
    const id = newId('rec', now);
    await addJobs(sql, [{ task: 'recover', payload: { recoveryId: id, appId } }]);
    return prisma.recovery.create({
      data: { appId, id, endpointId, ...work, createdAt: new Date(now), updatedAt: new Date(now) },
    });
  });
}
