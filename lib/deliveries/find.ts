import type { Scope } from '@/lib/access/scope';
import type { Message } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { findMessages, noSuchMessage } from '@/lib/messages/find-message';
import { bringOverNamed } from '@/lib/upgrade/bring-over';
import { type Delivery, readDeliveries } from './read-rows';

export function noSuchDelivery(id: string): Refusal {
  return new Refusal('no-delivery', { id });
}

export async function findDelivery(ctx: Context, scope: Scope, id: string): Promise<Delivery> {
  const appId = scope.app.id;
  await bringOverNamed(ctx, appId, id);
  const [delivery] = await readDeliveries(ctx.db.sql, appId, [id]);
  const shown =
    delivery && (await ctx.db.prisma.endpoint.count({ where: { appId, id: delivery.endpointId, deletedAt: null } }));
  if (!shown) throw noSuchDelivery(id);
  return delivery;
}

/** The endpoints whose deliveries may be shown: not those that are being purged. */
export async function endpointIdsOf(ctx: Context, appId: string): Promise<string[]> {
  const endpoints = await ctx.db.prisma.endpoint.findMany({ where: { appId, deletedAt: null }, select: { id: true } });
  return endpoints.map(({ id }) => id);
}

/** The message with this id, else those of every type that has this eventId, newest first. There is at least one. */
export async function requireMessages(
  ctx: Context,
  scope: Scope,
  idOrEventId: string,
): Promise<[Message, ...Message[]]> {
  const [first, ...rest] = await findMessages(ctx, scope, idOrEventId);
  if (!first) throw noSuchMessage(idOrEventId);
  return [first, ...rest];
}

/** For sending: an eventId that several types share does not say which is meant. */
export async function findOnlyMessage(ctx: Context, scope: Scope, idOrEventId: string): Promise<Message> {
  const messages = await requireMessages(ctx, scope, idOrEventId);
  if (messages.length === 1) return messages[0];
  const choices = messages.map(({ id, eventType }) => `${id} (${eventType})`).join(', ');
  throw new Refusal('shared-event-id', { eventId: idOrEventId, choices });
}
