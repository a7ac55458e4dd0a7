import type pg from 'pg';
import type { Sql } from '@/lib/base/db/database';

export const UPGRADE_LOCK = `hashtext('teslim.upgrade')`;

export const sqlOn =
  (client: pg.PoolClient): Sql =>
  async <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
    (await client.query(text, values)).rows as Row[];

/**
 * Does `work` unless another process is at the upgrade. The lock ends with its connection, so one that is killed keeps
 * nobody waiting. It is never waited for in the database, where building an index would wait for that statement in turn.
 */
export async function withTurn<T>(directPool: pg.Pool, work: (session: Sql) => Promise<T>): Promise<T | 'locked'> {
  const client = await directPool.connect();
  const session = sqlOn(client);
  let held = false;
  try {
    held = (await session(`select where pg_try_advisory_lock(${UPGRADE_LOCK})`)).length > 0;
    return held ? await work(session) : 'locked';
  } finally {
    const unlocked = held ? session(`select pg_advisory_unlock(${UPGRADE_LOCK})`) : Promise.resolve();
    await unlocked.then(
      () => client.release(),
      () => client.release(true),
    );
  }
}
