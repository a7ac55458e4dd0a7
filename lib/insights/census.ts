import type { Sql } from '@/lib/base/db/database';
import type { HealthState } from '@/policy/health';
import { WORST_FIRST } from './endpoint-states';

/** A query for the installation's counts. Through the key, it passes over the pages that summing has emptied. */
export const CENSUS = `
  select subject, name, app_policy, sum(count)::int as count from teslim.census where app_id >= '' group by 1, 2, 3`;

const SUM_UP = `
  with parts as (
    delete from teslim.census
    where app_id >= '' and (select count(*) > count(distinct (subject, name, app_policy)) from teslim.census where app_id >= '') returning *
  )
  insert into teslim.census (subject, name, app_policy, count)
  select subject, name, app_policy, sum(count) from parts group by 1, 2, 3 having sum(count) <> 0`;

/** Leaves one row for each count. */
export async function sumUpCensus(sql: Sql): Promise<void> {
  await sql(SUM_UP);
}

export async function countByState(sql: Sql): Promise<Record<HealthState, number>> {
  const rows = await sql<{ name: string; count: number }>(`select * from (${CENSUS}) census where subject = 'lane'`);
  const counts = WORST_FIRST.map((state) => [state, rows.find(({ name }) => name === state)?.count ?? 0]);
  return Object.fromEntries(counts) as Record<HealthState, number>;
}
