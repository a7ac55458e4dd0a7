import type { Database, Sql } from './database';
import { isPassingFault, sqlStateOf } from './faults';
import { shardMap } from './shard-map';
import { shardsByNode } from './shards';

/** Evaluates an expression once, on the server that has the application `$1`. */
const onNodeSql = (expression: string): string =>
  `select ${expression} as answer, count(*)::int from teslim.cap where app_id = $1`;

/** For each server that has shards, an id that leads to it. */
export async function oneAppOnEachNode(db: Database): Promise<string[]> {
  return (await shardsByNode(db)).flatMap(([first]) => first?.appIds ?? []);
}

/**
 * A commit shows on the coordinator a moment before it does on a node. So a message that has left the outbox can be
 * found in its application's tables only after this.
 */
export async function awaitCommits(sql: Sql, appId: string): Promise<void> {
  await sql(onNodeSql('teslim.await_commits()'), [appId]);
}

const HAS_ID = 'pg_current_xact_id_if_assigned() is not null';

// Which node a statement has gone to, and whether it found a row there, the coordinator does not say.
const HAS_TRIED_TO_WRITE = `
  select exists (select from pg_locks where pid = pg_backend_pid() and locktype = 'relation' and mode = 'RowExclusiveLock') as answer`;

/** Whether the transaction of `sql` has written: on the coordinator, or on an application's node or, without one, on any. */
export async function hasWritten(db: Database, sql: Sql, appId: string | null): Promise<boolean> {
  const ask = async (query: string, values?: unknown[]): Promise<boolean> =>
    (await sql<{ answer: boolean }>(query, values))[0]?.answer ?? false;
  if (await ask(`select ${HAS_ID} as answer`)) return true;
  if (!(await shardMap(db)).distributed) return false;
  return appId === null ? ask(HAS_TRIED_TO_WRITE) : ask(onNodeSql(HAS_ID), [appId]);
}

const PATIENCE = `set local statement_timeout = '4s'`;
const TIMED_OUT = '57014';

/** Whether an application lives on a cluster's node that does not answer. */
export async function isNodeDown(db: Database, appId: string): Promise<boolean> {
  if (!(await shardMap(db)).distributed) return false;
  try {
    await db.sqlTransaction((sql) => sql(onNodeSql('true'), [appId]), PATIENCE);
    return false;
  } catch (error) {
    if (!isPassingFault(error) && sqlStateOf(error) !== TIMED_OUT) throw error;
    return true;
  }
}

export async function countNodesDown(db: Database): Promise<number> {
  const down = await Promise.all((await oneAppOnEachNode(db)).map((appId) => isNodeDown(db, appId)));
  return down.filter(Boolean).length;
}
