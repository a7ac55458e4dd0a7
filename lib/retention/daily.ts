import { byIndex } from '@/lib/base/db/planning';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { DAY_MS } from '@/policy/time';

export const TIDIED_ON = 'tidied-on';

// Every call that adds jobs spends a value of this 32-bit sequence. At 1,000 calls a second it would run out in 25 days.
const REWIND_TASK_IDS = `
  select setval(pg_get_serial_sequence('${QUEUE_SCHEMA}._private_tasks', 'id'), max(id)) from ${QUEUE_SCHEMA}._private_tasks`;

const trimSql = (table: string, condition: string): string => `
  delete from teslim.${table} where ctid = any(array(
    select old.ctid from batch, lateral (
      select ctid from teslim.${table} old where app_id = batch.app_id and endpoint_id = batch.endpoint_id and ${condition} offset 0
    ) as old))`;

// An edit of release 0.1's is kept while an attempt from before it is: it tells that the attempt's response may quote an earlier secret.
const TRIM_ENDPOINTS = `
  with batch as materialized (
    select app_id, id as endpoint_id, (
      select a.at - interval '1 minute' from teslim.attempt a where ${inRange('a', 'e.id', 'attempts')} order by a.id limit 1
    ) as unused_before
    from teslim.endpoint e where (app_id, id) > ($1, $2) order by app_id, id limit 200
  ),
  counters as (${trimSql('counter', 'bucket < $3')}),
  templates as (${trimSql('request_template', 'used_until < least($4, unused_before)')}),
  history as (${trimSql('history_entry', `at < least($3, case when action in ('edited', 'headers-changed') then unused_before end)`)}),
  recoveries as (${trimSql('recovery', `updated_at < $3 and filter is null and (select true from teslim.delivery d where d.recovery_id = old.id limit 1) is null`)})
  select app_id as "appId", endpoint_id as id from batch order by 1 desc, 2 desc limit 1`;

/** The chores that visit every endpoint, and so are done on the first call of each day. */
export async function tidyDaily(ctx: Context, cutoff: Date): Promise<void> {
  const { prisma, sql } = ctx.db;
  const value = String(Math.floor(ctx.clock.now() / DAY_MS));
  if ((await prisma.setting.count({ where: { name: TIDIED_ON, value } })) > 0) return;

  await sql(REWIND_TASK_IDS);
  await prisma.catalogWarning.deleteMany({ where: { lastAt: { lt: cutoff } } });
  // No attempt from before then is still to be recorded.
  const yesterday = new Date(ctx.clock.now() - DAY_MS);
  for (let last: EndpointKey | undefined = { appId: '', id: '' }; last;) {
    [last] = await byIndex(ctx.db)<EndpointKey>(TRIM_ENDPOINTS, [last.appId, last.id, cutoff, yesterday]);
  }
  await prisma.setting.upsert({ where: { name: TIDIED_ON }, create: { name: TIDIED_ON, value }, update: { value } });
}
