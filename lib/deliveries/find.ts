import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Delivery } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';

export async function findDelivery(ctx: Context, scope: Scope, id: string): Promise<Delivery> {
  const where = { id, appId: scope.app.id, endpoint: { deletedAt: null } };
  const delivery = await ctx.db.prisma.delivery.findUnique({ where });
  if (!delivery) throw new Refusal('not-found', `There is no delivery "${id}".`);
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
