import type { Sql } from '@/lib/base/db/database';

export const READ_RETENTION = `select value::float8 as ms from teslim.setting where name = 'retention-ms'`;

/** How long finished deliveries are kept: for ever, while the installation has not yet been told. */
export async function readRetention(sql: Sql): Promise<number> {
  return (await sql<{ ms: number }>(READ_RETENTION))[0]?.ms ?? Infinity;
}
