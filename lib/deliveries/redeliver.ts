import { spendRateLimit } from '@/lib/access/rate-limit';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import { newId, packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { wakeLanes } from '@/lib/engine/state/wake';
import { isDoubleClick } from '@/policy/repeat';
import { lockEnabledLane } from './lock-enabled-lane';
import { deliveriesOfMessages, readAttempts } from './read-rows';

const SEND_NOW = `
  update teslim.pending_delivery set track = 'bypass', due_at = $3, reason = null, attempts_before = attempt_count,
    line_role = nullif(line_role, 'follows')
  where app_id = $1 and id = $2::uuid`;

const SEND_AGAIN = `
  insert into teslim.pending_delivery
    (app_id, id, endpoint_id, message_id, event_type, source_id, had_arrived, created_at, due_at, kind, origin, track, ordering_key)
  values ($1, $2::uuid, $3, $4, $5, $6::uuid, $7, $8, $8, 'message', 'redeliver', 'bypass', $9)`;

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
  const endpoint = { appId, id: endpointId };
  return ctx.db.transaction(async ({ prisma, sql }) => {
    await lockEnabledLane(sql, endpoint);
    const message = await prisma.message.findUnique({ where: { appId_id: { appId, id: messageId } } });
    if (!message) throw new Refusal('no-message', { id: messageId });
    const { kind, eventType, payload, orderingKey } = message;
    if (kind !== 'message') throw new Refusal('not-a-message', { kind });
    if (message.retractedAt) throw new Refusal('message-retracted');
    if (payload === null) throw new Refusal('message-erased');

    const earlier = (await deliveriesOfMessages(sql, appId, [messageId])).filter(
      (row) => row.endpointId === endpointId,
    );
    const pending = earlier.find(({ status }) => status === 'pending');
    if (pending && pending.id === sourceId) {
      throw new Refusal('still-pending');
    }
    const now = new Date(ctx.clock.now());
    await wakeLanes(sql, [endpoint], now.getTime());
    if (pending) {
      const last = (await readAttempts(sql, [pending])).at(-1);
      if (isDoubleClick({ track: pending.track, lastAttemptAt: last?.at.getTime() }, now.getTime())) return pending.id;
      await sql(SEND_NOW, [appId, packId('dlv', pending.id), now]);
      return pending.id;
    }
    const id = newId('dlv', now.getTime());
    const source = packId('dlv', sourceId ?? earlier.at(-1)?.id ?? '');
    const arrived = earlier.some(({ status, hadArrived }) => hadArrived || status === 'succeeded');
    await sql(SEND_AGAIN, [
      appId,
      packId('dlv', id),
      endpointId,
      messageId,
      eventType,
      source,
      arrived,
      now,
      orderingKey,
    ]);
    return id;
  });
}
