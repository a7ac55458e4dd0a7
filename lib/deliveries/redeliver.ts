import { spendRateLimit } from '@/lib/access/rate-limit';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { wakeLanes } from '@/lib/engine/state/wake';
import { isDoubleClick } from '@/policy/repeat';
import { deliveriesOfMessages } from './find';
import { lockEnabledLane } from './lock-enabled-lane';

type Target = { endpointId: string; messageId: string; sourceId?: string };

/**
 * Sends a message to an endpoint under a new delivery, whether or not it was sent there before, and returns its id.
 * While one is pending there already, that one goes now instead, so a double click sends once.
 */
export async function redeliver(
  ctx: Context,
  scope: Scope,
  { endpointId, messageId, sourceId }: Target,
): Promise<string> {
  await spendRateLimit(ctx, scope);
  const appId = scope.app.id;
  return ctx.db.transaction(async ({ prisma, sql }) => {
    await lockEnabledLane(sql, endpointId);
    const message = await prisma.message.findUnique({ where: { appId_id: { appId, id: messageId } } });
    if (!message) throw new Refusal('no-message', { id: messageId });
    const { kind, eventType, payload } = message;
    if (kind !== 'message') throw new Refusal('not-a-message', { kind });
    if (payload === null) throw new Refusal('message-erased');

    const earlier = (await deliveriesOfMessages(prisma, appId, [messageId])).filter(
      (row) => row.endpointId === endpointId,
    );
    const pending = earlier.find(({ status }) => status === 'pending');
    if (pending && pending.id === sourceId) {
      throw new Refusal('still-pending');
    }
    const now = new Date(ctx.clock.now());
    await wakeLanes(sql, [endpointId]);
    if (pending) {
      const last = await prisma.attempt.findFirst({ where: { deliveryId: pending.id }, orderBy: { id: 'desc' } });
      if (isDoubleClick({ track: pending.track, lastAttemptAt: last?.at.getTime() }, now.getTime())) return pending.id;
      await prisma.delivery.updateMany({
        where: { id: pending.id, status: 'pending' },
        data: { track: 'bypass', dueAt: now, reason: null, attemptsBefore: pending.attemptCount },
      });
      return pending.id;
    }
    const { id } = await prisma.delivery.create({
      data: {
        id: newId('dlv', now.getTime()),
        appId,
        endpointId,
        messageId,
        kind,
        eventType,
        origin: 'redeliver',
        sourceId: sourceId ?? earlier.at(-1)?.id,
        hadArrived: earlier.some(({ status, hadArrived }) => hadArrived || status === 'succeeded'),
        status: 'pending',
        track: 'bypass',
        dueAt: now,
        createdAt: now,
      },
    });
    return id;
  });
}
