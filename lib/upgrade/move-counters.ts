import type { Database, Sql } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { addTallySql, type Counts, Tally } from '@/lib/engine/state/counters';
import type { Instant } from '@/policy/time';
import { withOldTables } from './stage';

// An old counter is added to the new one, as a worker's counts are, so neither waits for the other.

const BATCH = 5000;

type Key = { appId: string; endpointId: string; at: Instant; result: string };

/** What the deliveries of a batch change in one counter. */
export type Correction = Key & Pick<Counts, 'delivered' | 'firstTry' | 'missed'>;

type Counted = Key & { counts: Partial<Counts> };

const COUNTED = `
  c.endpoint_id as "endpointId", date_part('epoch', c.bucket) * 1000 as at, c.result,
  json_build_object('attempts', attempts, 'failures', failures, 'totalMs', total_ms, 'maxMs', max_ms, 'succeeded', succeeded,
    'delivered', succeeded, 'firstTry', first_try, 'dead', dead, 'skipped', skipped, 'dropped', dropped) as counts`;

const TAKE_NEXT = `
  with taken as (
    delete from teslim.old_counter where ctid = any(array(
      select ctid from teslim.old_counter where (endpoint_id, bucket, result) > ($1, $2, $3)
      order by endpoint_id, bucket, result limit ${BATCH} for update
    )) returning *
  ), owners as materialized (
    select app_id, id from teslim.endpoint where id in (select endpoint_id from taken)
  )
  select app_id as "appId", ${COUNTED} from taken c join owners on id = endpoint_id order by endpoint_id, bucket, result`;

const KEYS = `json_to_recordset($1::json) as key ("appId" text, "endpointId" text, at float8, result text)`;
const IS_KEY = `c.endpoint_id = "endpointId" and c.bucket = to_timestamp(at / 1000) and c.result = key.result`;

const TAKE_NAMED = `
  delete from teslim.old_counter c using ${KEYS} where ${IS_KEY} returning "appId", ${COUNTED}`;

// The retention of release 0.1 may have deleted a counter before the last of its deliveries.
const KEEP_FROM_ZERO = `
  update teslim.counter c set delivered = greatest(0, delivered), first_try = greatest(0, first_try)
  from ${KEYS} where c.app_id = "appId" and ${IS_KEY} and least(delivered, first_try) < 0`;

async function add(sql: Sql, rows: Counted[]): Promise<void> {
  const tally = new Tally();
  for (const row of rows) {
    const sums = tally.of(row, row.at, row.result);
    for (const [name, count] of Object.entries(row.counts)) sums[name as keyof Counts] += count;
  }
  await sql(addTallySql('$1', '$2'), [tally.encode(), appIdsOf(rows)]);
}

/** Brings along the old counters that they are about, so that no figure is ever below zero. */
export async function correctCounters(sql: Sql, corrections: Correction[]): Promise<void> {
  if (corrections.length === 0) return;
  await sql(`select set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)`);
  const keys = JSON.stringify(corrections);
  const changes = corrections.map(({ delivered, firstTry, missed, ...key }) => ({
    ...key,
    counts: { delivered, firstTry, missed },
  }));
  await add(sql, [...(await sql<Counted>(TAKE_NAMED, [keys])), ...changes]);
  await sql(KEEP_FROM_ZERO, [keys]);
}

/** Yields after each batch. */
export async function* moveCounters(db: Database): AsyncGenerator<void> {
  for (let after: unknown[] = ['', new Date(0), '']; ; yield) {
    const last = await withOldTables(db, async (sql) => {
      const rows = await sql<Counted>(TAKE_NEXT, after);
      await add(sql, rows);
      return rows.at(-1);
    });
    if (!last) return;
    after = [last.endpointId, new Date(last.at), last.result];
  }
}
