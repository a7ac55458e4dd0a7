import type { Context } from '@/lib/context';

const BATCH = 2000;
const STATEMENTS = 20;

const FIND_ENDPOINTS = `
  select e.id from teslim.endpoint e join teslim.application a on a.id = e.app_id
  where e.deleted_at is not null or a.deleted_at is not null limit ${STATEMENTS}`;

const FIND_APPLICATIONS = `select id from teslim.application where deleted_at is not null limit ${STATEMENTS}`;

/** Rows are deleted in batches before their owner is, whose cascade would take them all in one transaction. */
const OWNERS = [
  {
    find: FIND_ENDPOINTS,
    deleteBatch: `
      delete from teslim.delivery where id = any(array(
        select id from teslim.delivery where endpoint_id = $1 order by status, id limit ${BATCH}
      )) returning true`,
    deleteOwner: 'delete from teslim.endpoint where id = $1',
  },
  {
    find: FIND_APPLICATIONS,
    deleteBatch: `
      delete from teslim.message where app_id = $1 and id = any(array(
        select id from teslim.message where app_id = $1 order by id limit ${BATCH}
      )) returning true`,
    deleteOwner: `
      with unpublished as (delete from teslim.outbox where app_id = $1)
      delete from teslim.application where id = $1`,
  },
];

/** Removes some of what deleted endpoints and applications have left. True when nothing is left. */
export async function purgeSome({ db: { sql } }: Context): Promise<boolean> {
  let budget = STATEMENTS;
  for (const { find, deleteBatch, deleteOwner } of OWNERS) {
    for (const { id } of await sql<{ id: string }>(find)) {
      while ((await sql(deleteBatch, [id])).length === BATCH) if (--budget === 0) return false;
      await sql(deleteOwner, [id]);
      if (--budget === 0) return false;
    }
  }
  return true;
}
