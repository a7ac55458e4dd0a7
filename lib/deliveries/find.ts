import type { Scope } from '@/lib/access/scope';
import type { Delivery, Message } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { findMessages, noSuchMessage } from '@/lib/messages/find-message';

export function noSuchDelivery(id: string): Refusal {
  return new Refusal('no-delivery', { id });
}

export async function findDelivery(ctx: Context, scope: Scope, id: string): Promise<Delivery> {
  const where = { id, appId: scope.app.id, endpoint: { deletedAt: null } };
  const delivery = await ctx.db.prisma.delivery.findUnique({ where });
  if (!delivery) throw noSuchDelivery(id);
  return delivery;
}

/** Every delivery of these messages, oldest first. Asked for by message alone, the one index that keeps it quick. */
export async function deliveriesOfMessages(
  prisma: Pick<Context['db']['prisma'], 'delivery'>,
  appId: string,
  messageIds: string[],
): Promise<Delivery[]> {
  const rows = await prisma.delivery.findMany({ where: { appId, messageId: { in: messageIds } } });
  return rows.sort((a, b) => (a.id < b.id ? -1 : 1));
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
