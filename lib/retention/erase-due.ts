import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { type EndpointKey, endpointKeys, lockLanes } from '@/lib/engine/state/lock';
import { bringOverMessages } from '@/lib/upgrade/bring-over';
import { MINUTE_MS } from '@/policy/time';
import { upkeepShards } from '@/lib/base/db/chore';
import { eraseContent } from './erase';
import { addExpired, lastOfMissedSql } from './expiring';

const BATCH = 500;

const nothingPendingSql = (appIds: string): string => `
  (select bool_or(d.app_id = m.app_id) from teslim.pending_delivery d where d.message_id = m.id and ${inShard(appIds)}) is not true`;

const FIND_DUE = `
  select app_id as "appId", array_agg(id) as ids from (
    select app_id, id from teslim.message m where erase_at < $1 and ${inShard('$2')} and ${nothingPendingSql('$2')}
    order by erase_at, id limit ${BATCH}
  ) as due group by 1`;

const OWN = onlyApp('$1');

// Under the lanes' locks: a redelivery may have come between.
const STILL_DUE = `select id from teslim.message m where app_id = $1 and id = any($2::text[]) and ${nothingPendingSql(OWN)}`;

const FIND_MISSED = `
  select app_id as "appId", endpoint_id as id from teslim.finished_delivery d
  where app_id is not distinct from $1 and message_id = any($2::text[]) and ${inShard(OWN)} and ${lastOfMissedSql(OWN)}`;

async function eraseInShard(ctx: Context, appIds: string[]): Promise<boolean> {
  // The next pass is a minute away, which would be too late for these.
  const before = new Date(ctx.clock.now() + MINUTE_MS);
  const found = await ctx.db.sql<{ appId: string; ids: string[] }>(FIND_DUE, [before, appIds]);
  for (const { appId, ids } of found) {
    await bringOverMessages(
      ctx,
      ids.map((id) => ({ id })),
    );
    const endpointIds = await endpointIdsOf(ctx, appId);
    await ctx.db.sqlTransaction(async (sql) => {
      await lockLanes(sql, endpointKeys(appId, endpointIds));
      const due = (await sql<{ id: string }>(STILL_DUE, [appId, ids])).map(({ id }) => id);
      await addExpired(sql, await sql<EndpointKey>(FIND_MISSED, [appId, due]));
      await eraseContent(ctx, sql, appId, due);
    });
  }
  return found.flatMap(({ ids }) => ids).length < BATCH;
}

/** Erases some of the messages whose publishers asked for that by now. True when none is left within reach. */
export function eraseSomeDue(ctx: Context): Promise<boolean> {
  return upkeepShards(ctx, (appIds) => eraseInShard(ctx, appIds));
}
