import { byIndex } from '@/lib/base/db/planning';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Run } from './parts';

// A message that still has its eventId was outside of the retraction's filter.
const READ_COPIES = `
  select id, data ->> 'msgEventId' as "eventId"
  from (select id, payload::json -> 'data' as data from teslim.message where app_id = $1 and id = any($2::text[]) offset 0) as event
  where data ->> 'msgEventId' is not null and ($3::text is null or data ->> 'appId' = $3)
    and (select event_id from teslim.message where app_id = data ->> 'appId' and id = data ->> 'msgId') is null`;

/** Those of these operational webhooks that repeat an eventId which holds the text, and which its message has lost. */
export async function copiesWithText({ ctx, retraction, holdsText }: Run, messageIds: string[]): Promise<string[]> {
  const values = [OPERATIONAL_APP_ID, messageIds, retraction.appId];
  const found = [];
  for (const { id, eventId } of await byIndex(ctx.db)<{ id: string; eventId: string }>(READ_COPIES, values))
    if (await holdsText?.(eventId)) found.push(id);
  return found;
}
