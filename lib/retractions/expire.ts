import type { Context } from '@/lib/context';
import { readRetention } from '@/lib/engine/state/read-retention';
import { DAY_MS } from '@/policy/time';

const BATCH = 2000;

const FIND_OLD = `
  select id from teslim.retraction
  where stage in ('finished', 'failed') and updated_at < case when dry_run then $2::timestamptz else $1::timestamptz end limit 1`;

// In batches before their retraction goes. No cascade could reach the receipts, which on a cluster lie on the nodes.
const DELETE_BATCHES = ['receipt', 'retraction_part'].map(
  (table) => `
    delete from teslim.${table} where ctid = any(array(select ctid from teslim.${table} where retraction_id = $1 limit ${BATCH}))
    returning true`,
);

/** Deletes some of what is left of retractions past the retention, and of dry runs after a day. True while there may be more. */
export async function expireRetractions(ctx: Context): Promise<boolean> {
  const { prisma, sql } = ctx.db;
  const cutoffs = [await readRetention(sql), DAY_MS].map((ms) => new Date(Math.max(0, ctx.clock.now() - ms)));
  const [old] = await sql<{ id: string }>(FIND_OLD, cutoffs);
  if (!old) return false;
  for (const statement of DELETE_BATCHES) if ((await sql(statement, [old.id])).length === BATCH) return true;
  await prisma.retraction.deleteMany({ where: old });
  return true;
}
