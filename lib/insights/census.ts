import type { Sql } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { upkeepShards } from '@/lib/base/db/chore';
import type { HealthState } from '@/policy/health';
import { WORST_FIRST } from './endpoint-states';

/** A query for the installation's counts. Through the key, it passes over the pages that summing has emptied. */
export const CENSUS = `
  select subject, name, app_policy, sum(count)::int as count from teslim.census where app_id >= '' group by 1, 2, 3`;

const FIND_UNSUMMED = `
  select array_agg(distinct app_id) as owners from teslim.census where app_id >= '' and ${inShard('$1')}
  having count(*) > count(distinct (subject, name, app_policy))`;

const TAKE_PARTS = `
  with parts as (delete from teslim.census where app_id >= '' and ${inShard('$1')} returning subject, name, app_policy, count)
  select subject, name, app_policy, sum(count)::int as count from parts group by 1, 2, 3 having sum(count) <> 0`;

const ADD_SUMS = `
  insert into teslim.census (app_id, subject, name, app_policy, count)
  select $1::text, * from json_to_recordset($2::text::json) as sums(subject text, name text, app_policy text, count int)`;

/** Leaves one row for each count in each shard. */
export async function sumUpCensus(ctx: Context): Promise<void> {
  await upkeepShards(ctx, async (appIds) => {
    const [found] = await ctx.db.sql<{ owners: string[] }>(FIND_UNSUMMED, [appIds]);
    if (!found) return;
    await ctx.db.sqlTransaction(async (sql) => {
      await sql(ADD_SUMS, [appIds[0], JSON.stringify(await sql(TAKE_PARTS, [found.owners]))]);
    });
  });
}

export async function countByState(sql: Sql): Promise<Record<HealthState, number>> {
  const rows = await sql<{ name: string; count: number }>(`select * from (${CENSUS}) census where subject = 'lane'`);
  const counts = WORST_FIRST.map((state) => [state, rows.find(({ name }) => name === state)?.count ?? 0]);
  return Object.fromEntries(counts) as Record<HealthState, number>;
}
