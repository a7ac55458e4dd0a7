import type { Context } from '@/lib/context';
import { inRange } from '@/lib/engine/state/ranges';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { withCursor } from './cursor';

const BATCH = 2000;
const STATEMENTS = 20;

const FIND_ENDPOINTS = `
  select array[app_id, id] as key from teslim.endpoint where deleted_at is not null order by app_id, id limit ${STATEMENTS}`;

// One whose endpoints were marked since they were looked for has a purge of its own coming.
const FIND_APPLICATIONS = `
  select array[id] as key from teslim.application a
  where deleted_at is not null and id <> '${OPERATIONAL_APP_ID}'
    and (select true from teslim.endpoint where app_id = a.id limit 1) is null limit ${STATEMENTS}`;

const NO_MESSAGE = 'null::timestamptz';
const MESSAGE_TIME = '(select created_at from teslim.message where app_id = gone.app_id and id = gone.message_id)';

const deleteBatchSql = (table: string, condition: string, messageTime = NO_MESSAGE): string => `
  with gone as (
    delete from teslim.${table} where ctid = any(array(select ctid from teslim.${table} d where ${condition} limit ${BATCH} for update))
    returning ${messageTime === NO_MESSAGE ? 'app_id' : 'app_id, message_id'}
  )
  select count(*)::int as count, min(${messageTime}) as "oldestMessage" from gone`;

const atEndpoint = (range: 'list' | 'attempts'): string =>
  `d.app_id is not distinct from $1 and ${inRange('d', '$2', range)}`;

/** Rows are deleted in batches before their owner is, whose cascade would take them all in one transaction. */
const OWNERS = [
  {
    find: FIND_ENDPOINTS,
    deleteBatches: [
      deleteBatchSql('pending_delivery', atEndpoint('list'), MESSAGE_TIME),
      deleteBatchSql('finished_delivery', atEndpoint('list'), MESSAGE_TIME),
      deleteBatchSql('separate_attempt', atEndpoint('attempts')),
      deleteBatchSql('scripted_request', 'd.app_id is not distinct from $1 and d.endpoint_id = $2'),
    ],
    deleteOwner: 'delete from teslim.endpoint where app_id = $1 and id = $2',
  },
  {
    find: FIND_APPLICATIONS,
    deleteBatches: [deleteBatchSql('message', 'app_id = $1')],
    deleteOwner: `
      with unpublished as (delete from teslim.outbox where app_id = $1)
      delete from teslim.application where id = $1`,
  },
];

/** Whether the batch was full. Batches take turns, so one that is short has not just lost its rows to another purge. */
function deleteSome(ctx: Context, statement: string, key: string[]): Promise<boolean> {
  return withCursor(ctx, async (sql, cursor) => {
    const [gone] = await sql<{ count: number; oldestMessage: Date | null }>(statement, key);
    if (gone?.oldestMessage) cursor.rewindTo(gone.oldestMessage);
    return gone?.count === BATCH;
  });
}

/** Removes some of what deleted endpoints and applications have left. True when nothing is left. */
export async function purgeSome(ctx: Context): Promise<boolean> {
  const { sql } = ctx.db;
  let budget = STATEMENTS;
  for (const { find, deleteBatches, deleteOwner } of OWNERS) {
    for (const { key } of await sql<{ key: string[] }>(find)) {
      for (const deleteBatch of deleteBatches) {
        while (await deleteSome(ctx, deleteBatch, key)) if (--budget === 0) return false;
      }
      await sql(deleteOwner, key);
      if (--budget === 0) return false;
    }
  }
  return true;
}
