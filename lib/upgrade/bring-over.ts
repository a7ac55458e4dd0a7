import { Refusal } from '@/lib/base/errors';
import { processOf } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { moveMessages } from './move-messages';
import { isHistoryMoving, withOldTables } from './stage';

// What a request names does not wait for its turn. Call these outside any transaction.

/** Before anything reads, erases or adds to the deliveries of these messages. */
export async function bringOverMessages(ctx: Context, messages: { id: string }[]): Promise<void> {
  if (!(await isHistoryMoving(ctx))) return;
  const ids = messages.map(({ id }) => id);
  if ((await moveMessages(processOf(ctx), ids)).stuck > 0) throw new Refusal('history-moving');
}

const FIND_NAMED = `
  select message_id as id from teslim.old_delivery where id = $2 and app_id = $1
  union select id from teslim.message where app_id = $1 and id = lower($2)
  union select id from teslim.message where app_id = $1 and event_id = $2`;

/** The same, by a delivery's id, a message's, or an eventId. */
export async function bringOverNamed(ctx: Context, appId: string, name: string): Promise<void> {
  if (!(await isHistoryMoving(ctx))) return;
  const named = await withOldTables(processOf(ctx).db, (sql) => sql<{ id: string }>(FIND_NAMED, [appId, name]));
  await bringOverMessages(ctx, named ?? []);
}
