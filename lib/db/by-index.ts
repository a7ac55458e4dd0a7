import type { Database, Sql } from './database';

const PLAN_BY_INDEX = `
  select set_config(name, 'off', true)
  from unnest(array['jit', 'enable_bitmapscan', 'enable_seqscan']) as name`;

/**
 * For reads that stop early in an index. The planner reckons with an average endpoint, so for one far above it would
 * fetch a whole range and sort it. It also compiles them: with JIT, an overview of 30 ms took 800.
 */
export function byIndex(db: Database): Sql {
  return <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
    db.sqlTransaction(async (sql) => {
      await sql(PLAN_BY_INDEX);
      return sql<Row>(text, values);
    });
}
