import { inShard } from '@/lib/base/db/shards';

type Table = 'pending_delivery' | 'finished_delivery' | 'lane';

const SAMPLED_PAGES = 128;

// Each figure here is of one shard's part of a table. `appIds` is SQL, as for `inShard`.

const storedSql = (table: Table, appIds: string): string =>
  `teslim.stored_in('teslim.${table}', (${appIds}::text[])[1])`;

/** How much of the table `sampleSql` reads. */
export function percentSql(table: Table, appIds: string): string {
  return `least(100, 100.0 * ${SAMPLED_PAGES} * current_setting('block_size')::int / greatest(pg_relation_size(${storedSql(table, appIds)}), 1))`;
}

/** An item for a `from`: the rows on some of a table's pages, picked at random. Of a small table, all. */
export function sampleSql(table: Table, alias: string, appIds: string): string {
  return `(select * from teslim.${table} tablesample system (${percentSql(table, appIds)}) repeatable (0) where ${inShard(appIds)}) as ${alias}`;
}

/** PostgreSQL's running count of a table's rows, which is some seconds behind. */
export function rowsSql(table: Table, appIds: string): string {
  return `(select teslim.rows_in(${storedSql(table, appIds)}))`;
}

/** For a grouped query over a sample: how many of the table's rows each group stands for. */
export function estimateSql(table: Table, appIds: string): string {
  return `round(${rowsSql(table, appIds)} * count(*) / sum(count(*)) over ())`;
}
