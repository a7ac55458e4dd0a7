import type { Context } from '@/lib/context';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { endpointKeys, lockLanes } from '@/lib/engine/state/lock';
import { bringOverMessages } from '@/lib/upgrade/bring-over';
import { MINUTE_MS } from '@/policy/time';
import { eraseContent } from './erase';
import { countExpiredSql } from './expiring';

const BATCH = 500;

const NOTHING_PENDING = `
  (select bool_or(d.app_id = m.app_id) from teslim.pending_delivery d where d.message_id = m.id) is not true`;

const FIND_DUE = `
  select app_id as "appId", array_agg(id) as ids from (
    select app_id, id from teslim.message m where erase_at < $1 and ${NOTHING_PENDING} order by erase_at, id limit ${BATCH}
  ) as due group by 1`;

// Asks again under the lanes' locks: a redelivery may have come between.
const COUNT_EXPIRED = `
  with due as (
    select id from teslim.message m where app_id = $1 and id = any($2::text[]) and ${NOTHING_PENDING}
  ), counted as (
    ${countExpiredSql('(select * from teslim.finished_delivery where app_id is not distinct from $1 and message_id = any(array(select id from due)))')}
  )
  select id from due`;

/** Erases some of the messages whose publishers asked for that by now. True when none is left. */
export async function eraseSomeDue(ctx: Context): Promise<boolean> {
  // The next pass is a minute away, which would be too late for these.
  const found = await ctx.db.sql<{ appId: string; ids: string[] }>(FIND_DUE, [new Date(ctx.clock.now() + MINUTE_MS)]);
  for (const { appId, ids } of found) {
    await bringOverMessages(
      ctx,
      ids.map((id) => ({ id })),
    );
    const endpointIds = await endpointIdsOf(ctx, appId);
    await ctx.db.sqlTransaction(async (sql) => {
      await lockLanes(sql, endpointKeys(appId, endpointIds));
      const due = await sql<{ id: string }>(COUNT_EXPIRED, [appId, ids]);
      await eraseContent(
        ctx,
        sql,
        appId,
        due.map(({ id }) => id),
      );
    });
  }
  return found.flatMap(({ ids }) => ids).length < BATCH;
}
