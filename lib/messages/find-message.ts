import type { Scope } from '@/lib/access/scope';
import type { Message } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { bringOverMessages } from '@/lib/upgrade/bring-over';

export function noSuchMessage(idOrEventId: string): Refusal {
  return new Refusal('no-message', { id: idOrEventId });
}

async function readMessages(ctx: Context, scope: Scope, idOrEventId: string): Promise<Message[]> {
  const messages = ctx.db.prisma.message;
  const appId = scope.app.id;
  const byId = await messages.findUnique({ where: { appId_id: { appId, id: idOrEventId.toLowerCase() } } });
  if (byId) return [byId];
  // Sorted here: asked for the newest, the planner may walk all of the application's messages by number.
  const named = await messages.findMany({ where: { appId, eventId: idOrEventId } });
  return named.sort((a, b) => Number(b.seq) - Number(a.seq));
}

/** The one with this id, else all with this eventId, newest first. */
export async function findMessages(ctx: Context, scope: Scope, idOrEventId: string): Promise<Message[]> {
  const messages = await readMessages(ctx, scope, idOrEventId);
  await bringOverMessages(ctx, messages);
  return messages;
}

/** By id, else the newest with that eventId. */
export async function findMessage(ctx: Context, scope: Scope, idOrEventId: string): Promise<Message> {
  const [newest] = await findMessages(ctx, scope, idOrEventId);
  if (!newest) throw noSuchMessage(idOrEventId);
  return newest;
}
