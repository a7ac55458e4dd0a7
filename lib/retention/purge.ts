import { belongsSql } from '@/lib/base/db/across-shards';
import type { Shard } from '@/lib/base/db/shard-map';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { inRange } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { upkeepShards } from '@/lib/base/db/chore';
import { withCursor } from './cursor';

const BATCH = 2000;
const STATEMENTS = 20;

const FIND_ENDPOINTS = `
  select array[app_id, id] as key from teslim.endpoint
  where deleted_at is not null and ${inShard('$1')} and ${belongsSql('app_id', '$2', '$3')} order by app_id, id limit ${STATEMENTS}`;

const anySql = (table: string): string =>
  `(select true from teslim.${table} where app_id = a.id and ${inShard('$1')} limit 1)`;

// One whose endpoints were marked since they were looked for has a purge of its own coming.
const findApplicationsSql = (messages: 'is null' | 'is true'): string => `
  select array[id] as key from teslim.application a
  where deleted_at is not null and id <> '${OPERATIONAL_APP_ID}' and ${belongsSql('id', '$2', '$3')}
    and ${anySql('endpoint')} is null and ${anySql('message')} ${messages} limit ${STATEMENTS}`;

const OWN = inShard(onlyApp('$1'));

const NO_MESSAGE = 'null::timestamptz';
const MESSAGE_TIME = '(select created_at from teslim.message where app_id = $1 and id = gone.message_id)';

const deleteBatchSql = (table: string, condition: string, messageTime = NO_MESSAGE): string => `
  with gone as (
    delete from teslim.${table} where ${OWN} and ctid = any(array(
      select ctid from teslim.${table} d where ${condition} and ${OWN} limit ${BATCH} for update))
    returning ${messageTime === NO_MESSAGE ? 'app_id' : 'app_id, message_id'}
  )
  select count(*)::int as count, min(${messageTime}) as "oldestMessage" from gone`;

const atEndpoint = (range: 'list' | 'attempts'): string =>
  `d.app_id is not distinct from $1 and ${inRange('d', '$2', range)}`;

type Stage = { find: string; deleteBatches: string[]; deleteOwner: string[] };

/** Rows are deleted in batches before their owner is, whose cascade would take them all in one transaction. */
const STAGES: Stage[] = [
  {
    find: FIND_ENDPOINTS,
    deleteBatches: [
      deleteBatchSql('pending_delivery', atEndpoint('list'), MESSAGE_TIME),
      deleteBatchSql('finished_delivery', atEndpoint('list'), MESSAGE_TIME),
      deleteBatchSql('separate_attempt', atEndpoint('attempts')),
      deleteBatchSql('scripted_request', 'd.app_id is not distinct from $1 and d.endpoint_id = $2'),
    ],
    deleteOwner: ['delete from teslim.endpoint where app_id = $1 and id = $2'],
  },
  { find: findApplicationsSql('is true'), deleteBatches: [deleteBatchSql('message', 'app_id = $1')], deleteOwner: [] },
  // Last and by itself, since on a cluster it takes every node.
  {
    find: findApplicationsSql('is null'),
    deleteBatches: [],
    deleteOwner: ['delete from teslim.outbox where app_id = $1', 'delete from teslim.application where id = $1'],
  },
];

/** Whether the batch was full. Batches take turns, so one that is short has not just lost its rows to another purge. */
function deleteSome(ctx: Context, shard: Shard, statement: string, key: string[]): Promise<boolean> {
  return withCursor(ctx, shard, async (sql, cursor) => {
    const [gone] = await sql<{ count: number; oldestMessage: Date | null }>(statement, key);
    if (gone?.oldestMessage) cursor.rewindTo(gone.oldestMessage);
    return gone?.count === BATCH;
  });
}

async function purgeShard(ctx: Context, stage: Stage, appIds: string[], shard: Shard): Promise<boolean> {
  const { sql } = ctx.db;
  let budget = STATEMENTS;
  for (const { key } of await sql<{ key: string[] }>(stage.find, [appIds, shard.from, shard.to])) {
    for (const deleteBatch of stage.deleteBatches) {
      while (await deleteSome(ctx, shard, deleteBatch, key)) if (--budget === 0) return false;
    }
    for (const statement of stage.deleteOwner) await sql(statement, key);
    if (--budget === 0) return false;
  }
  return true;
}

/** Removes some of what deleted endpoints and applications have left. True when nothing is left within reach. */
export async function purgeSome(ctx: Context): Promise<boolean> {
  for (const stage of STAGES) {
    if (!(await upkeepShards(ctx, (appIds, shard) => purgeShard(ctx, stage, appIds, shard)))) return false;
  }
  return true;
}
