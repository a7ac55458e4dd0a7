import { awaitCommits } from '@/lib/base/db/nodes';
import { BY_INDEX, byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { bringOverMessages } from '@/lib/upgrade/bring-over';
import { messagesPerCommit, takeBack, takeUp } from './take-back';

const FIND_UNPUBLISHED = `
  select name, message_id as id, id::text as "rowId"
  from teslim.outbox, unnest(array[message_id, event_id]) as own, unnest($2::text[]) as name
  where app_id = $1 and kind = 'message' and not refused and case when own = message_id then lower(name) else name end = own`;

const FIND_STORED = `
  select name, found.id from unnest($2::text[]) as name, lateral (
    select id from teslim.message where app_id = $1 and id = lower(name)
    union select id from teslim.message where app_id = $1 and event_id = name
  ) as found`;

type Named = { name: string; id: string; rowId?: string };

/** Retracts and erases the messages with these ids or eventIds, and returns the names that it found. */
export async function expungeNamed(ctx: Context, appId: string, names: string[]): Promise<Set<string>> {
  const read = byIndex(ctx.db);
  // In this order, so that a row which a worker moves meanwhile is seen in one table or in both.
  const unpublished = await read<Named>(FIND_UNPUBLISHED, [appId, names]);
  await awaitCommits(ctx.db.sql, appId);
  const named = [...(await read<Named>(FIND_STORED, [appId, names])), ...unpublished];
  const perCommit = messagesPerCommit((await endpointIdsOf(ctx, appId)).length);
  for (let start = 0; start < named.length; start += perCommit) {
    const some = named.slice(start, start + perCommit);
    await bringOverMessages(ctx, some);
    await ctx.db.sqlTransaction(async (sql) => {
      await takeUp(
        ctx,
        sql,
        appId,
        some.flatMap(({ rowId }) => rowId ?? []),
      );
      await takeBack(
        ctx,
        sql,
        appId,
        some.map(({ id }) => id),
        { erase: true },
      );
    }, BY_INDEX);
  }
  return new Set(named.map(({ name }) => name));
}
