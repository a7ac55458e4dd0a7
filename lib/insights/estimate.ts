type Table = 'pending_delivery' | 'finished_delivery' | 'lane';

const SAMPLED_PAGES = 128;

function percentSql(table: Table): string {
  return `least(100, 100.0 * ${SAMPLED_PAGES} * current_setting('block_size')::int / greatest(pg_relation_size('teslim.${table}'), 1))`;
}

/** An item for a `from`: the rows on some of a table's pages, picked at random. Of a small table, all. */
export function sampleSql(table: Table, alias: string): string {
  return `teslim.${table} ${alias} tablesample system (${percentSql(table)}) repeatable (0)`;
}

export function isSampledWholeSql(table: Table): string {
  return `${percentSql(table)} = 100`;
}

/**
 * PostgreSQL's running count of a table's rows, which is some seconds behind. A crash resets it until the next
 * vacuum or analyze, so meanwhile it goes on from the figure that the last one stored.
 */
export function rowsSql(table: Table): string {
  return `(
    select case when coalesce(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid),
        pg_stat_get_last_vacuum_time(oid), pg_stat_get_last_autovacuum_time(oid)) is not null then pg_stat_get_live_tuples(oid)
      else greatest(reltuples, 0)::float8 + pg_stat_get_tuples_inserted(oid) - pg_stat_get_tuples_deleted(oid) end
    from pg_class where oid = 'teslim.${table}'::regclass)`;
}

/** For a grouped query over a sample: how many of the table's rows each group stands for. */
export function estimateSql(table: Table): string {
  return `round(${rowsSql(table)} * count(*) / sum(count(*)) over ())`;
}
