import type { Message } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';

/** Without content, its payload is never read. */
export type ListedMessage = Omit<Message, 'payload'> & { payload?: string | null; erased: boolean };

/** Says of each message whether its content is gone, also where its payload was left unread. */
export async function markErased(
  ctx: Context,
  appId: string,
  messages: Omit<ListedMessage, 'erased'>[],
): Promise<ListedMessage[]> {
  const unread = messages.flatMap(({ id, payload }) => (payload === undefined ? id : []));
  const where = { appId, id: { in: unread }, payload: null };
  const erased = unread.length === 0 ? [] : await ctx.db.prisma.message.findMany({ where, select: { id: true } });
  return messages.map((message) => ({
    ...message,
    erased: message.payload === null || erased.some(({ id }) => id === message.id),
  }));
}
