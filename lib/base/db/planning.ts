import type { Database, Sql } from './database';
// What Teslim tells PostgreSQL's planner, which otherwise goes by statistics that a queue outruns.

/**
 * For every connection. A prepared statement keeps its plan, and one made for a young table would scan all of it once
 * a burst has filled it. JIT compiles any query that the planner overrates, each time: an overview of 30 ms took 800.
 */
export const PLANNER = {
  enable_seqscan: 'off',
  jit: 'off',
  enable_indexscan: 'on',
  enable_indexonlyscan: 'on',
  enable_nestloop: 'on',
};

/** A query that has a row if Citus plans this database's statements. */
export const HAS_CITUS = `select from pg_extension where extname = 'citus'`;

/**
 * For connections that repeat a few statements. One that takes an array would be planned anew each time, at 0.5 ms.
 * A bitmap scan would fetch a lane's whole backlog to find its first few. Citus needs the values to find the shard.
 */
export const KEEP_PLANS = `
  set enable_bitmapscan = off; select set_config('plan_cache_mode', 'force_generic_plan', false) where not exists (${HAS_CITUS})`;

const KEEP_PLAN = 'set local plan_cache_mode = force_generic_plan;';

export const forCitus = (planning: string): string => planning.replace(KEEP_PLAN, '');

/** For a transaction that finds each row by its key. A join by hash reads the whole table, however it has grown since. */
export const BY_KEY = `
  set local enable_hashjoin = off; set local enable_mergejoin = off; set local enable_seqscan = off;
  set local enable_bitmapscan = off; ${KEEP_PLAN} set local jit = off`;

/**
 * For reads that stop early in an index. The planner reckons with an average endpoint, so for one far above it would
 * fetch a whole range and sort it.
 */
export const BY_INDEX = 'set local enable_bitmapscan = off; set local enable_seqscan = off; set local jit = off';

/** Runs each statement under `BY_INDEX`. */
export function byIndex(db: Database): Sql {
  return <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
    db.sqlTransaction((sql) => sql<Row>(text, values), BY_INDEX);
}
