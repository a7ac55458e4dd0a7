import { AT_PLACES, PLACE, type Placed, placesOf, shardsOf } from '@/lib/base/db/across-shards';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { readRetention } from '@/lib/engine/state/read-retention';
import { DAY_MS } from '@/policy/time';

const BATCH = 2000;

const FIND_OLD = `
  select id, app_id as "appId" from teslim.retraction
  where stage in ('finished', 'failed') and updated_at < case when dry_run then $2::timestamptz else $1::timestamptz end limit 1`;

// In batches before their retraction goes. No cascade could reach the receipts, which on a cluster lie on the nodes.
const LOCK_RECEIPTS = `select ${PLACE} from teslim.receipt where retraction_id = $1 and ${inShard('$2')} limit ${BATCH} for update`;

const DELETE_PARTS = `
  delete from teslim.retraction_part where ctid = any(array(select ctid from teslim.retraction_part where retraction_id = $1 limit ${BATCH}))
  returning true`;

/** Whether there may be more. */
function deleteReceipts({ db }: Context, id: string, appIds: string[]): Promise<boolean> {
  return db.sqlTransaction(async (sql) => {
    const receipts = await sql<Placed>(LOCK_RECEIPTS, [id, appIds]);
    if (receipts.length > 0) await sql(`delete from teslim.receipt where ${AT_PLACES}`, placesOf(receipts));
    return receipts.length === BATCH;
  });
}

/** Deletes some of what is left of retractions past the retention, and of dry runs after a day. True while there may be more. */
export async function expireRetractions(ctx: Context): Promise<boolean> {
  const { prisma, sql } = ctx.db;
  const cutoffs = [await readRetention(sql), DAY_MS].map((ms) => new Date(Math.max(0, ctx.clock.now() - ms)));
  const [old] = await sql<{ id: string; appId: string | null }>(FIND_OLD, cutoffs);
  if (!old) return false;
  const more = await shardsOf(ctx.db, old.appId, (appIds) => deleteReceipts(ctx, old.id, appIds));
  if (more.includes(true) || (await sql(DELETE_PARTS, [old.id])).length === BATCH) return true;
  await prisma.retraction.deleteMany({ where: { id: old.id } });
  return true;
}
