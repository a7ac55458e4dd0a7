import type { Database, Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';

/**
 * How far the upgrade from release 0.1 has come. The migration sets `pending`, during which Teslim does not start. It
 * runs while the `history` moves. At `moved`, all that is left is to drop the old tables, which takes their owner.
 */
export type Stage = 'pending' | 'history' | 'moved' | 'done';

export async function readStage(sql: Sql): Promise<Stage> {
  const [row] = await sql<{ value: Stage }>(`select value from teslim.setting where name = 'upgrade'`);
  return row?.value ?? 'done';
}

const hasRowsToMove = (stage: Stage): boolean => stage === 'pending' || stage === 'history';

const OLD_TABLES = `hashtext('teslim.old-tables')`;

/** Waits for every batch that is under way. */
export async function setStage(sql: Sql, stage: Stage): Promise<void> {
  await sql(`select from pg_advisory_xact_lock(${OLD_TABLES})`);
  if (stage === 'done') await sql(`delete from teslim.setting where name = 'upgrade'`);
  else await sql(`update teslim.setting set value = $1 where name = 'upgrade'`, [stage]);
}

// By its index, every batch locks old rows in the same order. The old tables have no use for statistics any more.
const PLANNING = `
  set local enable_bitmapscan = off; set local plan_cache_mode = force_generic_plan; set local work_mem = '64MB';
  select from pg_advisory_xact_lock_shared(${OLD_TABLES})`;

/** A transaction during which the old tables stay. Null if another process has finished with them. */
export function withOldTables<T>(db: Database, work: (sql: Sql) => Promise<T>): Promise<T | null> {
  return db.sqlTransaction(async (sql) => (hasRowsToMove(await readStage(sql)) ? work(sql) : null), PLANNING);
}

const known = perContext(() => ({ moved: false }));

/** Whether some deliveries, attempts or counters are still in the old tables. Once not, it costs no query. */
export async function isHistoryMoving(ctx: Context): Promise<boolean> {
  known(ctx).moved ||= !hasRowsToMove(await readStage(ctx.db.sql));
  return !known(ctx).moved;
}

/** For what would draw a wrong conclusion from a part of the history. */
export async function requireWholeHistory(ctx: Context): Promise<void> {
  if (await isHistoryMoving(ctx)) throw new Refusal('history-moving');
}
