import { byIndex } from '@/lib/base/db/planning';
import { byShard, inShard } from '@/lib/base/db/shards';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Run } from './parts';

const READ_COPIES = `
  select id, data ->> 'msgEventId' as "eventId", data ->> 'appId' as "appId", data ->> 'msgId' as "msgId"
  from (select id, payload::json -> 'data' as data from teslim.message where app_id = $1 and id = any($2::text[]) offset 0) as event
  where data ->> 'msgEventId' is not null and ($3::text is null or data ->> 'appId' = $3)`;

type Copy = { id: string; eventId: string; appId: string; msgId: string };

// A message that still has its eventId was outside of the retraction's filter.
const FIND_LOST = `
  select copy.id from unnest($1::text[], $2::text[], $3::text[]) as copy(app_id, message_id, id)
  where (select event_id from teslim.message where app_id = copy.app_id and id = copy.message_id and ${inShard('$1')}) is null`;

/** Those of these operational webhooks that repeat an eventId which holds the text, and which its message has lost. */
export async function copiesWithText({ ctx, retraction, holdsText }: Run, messageIds: string[]): Promise<string[]> {
  const read = byIndex(ctx.db);
  const holding: Copy[] = [];
  for (const copy of await read<Copy>(READ_COPIES, [OPERATIONAL_APP_ID, messageIds, retraction.appId]))
    if (await holdsText?.(copy.eventId)) holding.push(copy);
  const findLost = (own: Copy[]): Promise<{ id: string }[]> =>
    read(
      FIND_LOST,
      (['appId', 'msgId', 'id'] as const).map((column) => own.map((copy) => copy[column])),
    );
  return (await byShard(ctx.db, holding, ({ appId }) => appId, findLost)).map(({ id }) => id);
}
