import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Message } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';

/** By id, else the newest with that eventId. */
export async function findMessage(ctx: Context, scope: Scope, idOrEventId: string): Promise<Message> {
  const messages = ctx.db.prisma.message;
  const appId = scope.app.id;
  const byId = await messages.findUnique({ where: { appId_id: { appId, id: idOrEventId.toLowerCase() } } });
  if (byId) return byId;
  // Sorted here: asked for the newest, the planner may walk all of the application's messages by number.
  const named = await messages.findMany({ where: { appId, eventId: idOrEventId } });
  const [newest] = named.sort((a, b) => Number(b.seq) - Number(a.seq));
  if (!newest) throw new Refusal('not-found', `This application has no message "${idOrEventId}".`);
  return newest;
}
