import type { Context } from '@/lib/context';
import { inRange } from '@/lib/engine/state/ranges';

const BATCH = 2000;
const STATEMENTS = 20;

const FIND_ENDPOINTS = `
  select array[e.app_id, e.id] as key from teslim.endpoint e join teslim.application a on a.id = e.app_id
  where e.deleted_at is not null or a.deleted_at is not null limit ${STATEMENTS}`;

const FIND_APPLICATIONS = `select array[id] as key from teslim.application where deleted_at is not null limit ${STATEMENTS}`;

const deleteBatchSql = (table: string, condition: string): string => `
  delete from teslim.${table} where ctid = any(array(select ctid from teslim.${table} d where ${condition} limit ${BATCH})) returning true`;

const atEndpoint = (range: 'list' | 'attempts'): string =>
  `d.app_id is not distinct from $1 and ${inRange('d', '$2', range)}`;

/** Rows are deleted in batches before their owner is, whose cascade would take them all in one transaction. */
const OWNERS = [
  {
    find: FIND_ENDPOINTS,
    deleteBatches: [
      deleteBatchSql('pending_delivery', atEndpoint('list')),
      deleteBatchSql('finished_delivery', atEndpoint('list')),
      deleteBatchSql('separate_attempt', atEndpoint('attempts')),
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

/** Removes some of what deleted endpoints and applications have left. True when nothing is left. */
export async function purgeSome({ db: { sql } }: Context): Promise<boolean> {
  let budget = STATEMENTS;
  for (const { find, deleteBatches, deleteOwner } of OWNERS) {
    for (const { key } of await sql<{ key: string[] }>(find)) {
      for (const deleteBatch of deleteBatches) {
        while ((await sql(deleteBatch, key)).length === BATCH) if (--budget === 0) return false;
      }
      await sql(deleteOwner, key);
      if (--budget === 0) return false;
    }
  }
  return true;
}
