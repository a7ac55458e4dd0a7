import type { Sql } from '@/lib/base/db/database';

/** A database with no more than this many each of messages, deliveries, attempts and counters upgrades at start. */
export const SMALL_ROWS = 50_000;

/** The migration gives the tables that it sets aside the prefix `old_`. */
export type Prefix = '' | 'old_';

const tablesOf = (prefix: Prefix): string[] =>
  ['delivery', 'attempt', 'counter'].map((name) => `teslim.${prefix}${name}`);

export async function isSmall(sql: Sql, prefix: Prefix): Promise<boolean> {
  const beyond = [...tablesOf(prefix), 'teslim.message'].map(
    (table) => `(select from ${table} offset ${SMALL_ROWS} limit 1)`,
  );
  return (await sql(beyond.join(' union all '))).length === 0;
}

/** What is still to move, and the disk that the old tables hold until they are dropped. */
export type Estimate = { deliveries: number; bytes: number };

const SAMPLED_BYTES = 16 * 2 ** 20;

const ESTIMATE = `
  with sample as (select least(1, ${SAMPLED_BYTES}::float8 / greatest(1, pg_relation_size('teslim.old_delivery'))) as share)
  select round((select count(*) from teslim.old_delivery tablesample system (share * 100)) / share) as deliveries,
    (${tablesOf('old_')
      .map((table) => `pg_total_relation_size('${table}')`)
      .join(' + ')})::float8 as bytes
  from sample`;

export async function estimate(sql: Sql): Promise<Estimate> {
  const [row] = await sql<Estimate>(ESTIMATE);
  return row ?? { deliveries: 0, bytes: 0 };
}
