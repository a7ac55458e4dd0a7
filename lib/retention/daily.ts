import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { DAY_MS } from '@/policy/time';

export const TIDIED_ON = 'tidied-on';

// Every call that adds jobs spends a value of this 32-bit sequence. At 1,000 calls a second it would run out in 25 days.
const REWIND_TASK_IDS = `
  select setval(pg_get_serial_sequence('${QUEUE_SCHEMA}._private_tasks', 'id'), max(id)) from ${QUEUE_SCHEMA}._private_tasks`;

// An edit is kept while an attempt from before it is: it tells that the attempt's response may quote an earlier secret.
const TRIM_ENDPOINTS = `
  with batch as (select array(select id from teslim.endpoint where id > $1 order by id limit 200) as ids),
  counters as (delete from teslim.counter where endpoint_id = any((select ids from batch)::text[]) and bucket < $2),
  history as (
    delete from teslim.history_entry h where endpoint_id = any((select ids from batch)::text[]) and at < least($2, (
      select a.at - interval '1 minute' from teslim.attempt a
      where a.endpoint_id = h.endpoint_id and h.action in ('edited', 'headers-changed') order by a.id limit 1
    ))
  ),
  recoveries as (
    delete from teslim.recovery r where endpoint_id = any((select ids from batch)::text[]) and updated_at < $2
      and filter is null and (select true from teslim.delivery d where d.recovery_id = r.id limit 1) is null
  )
  select ids[cardinality(ids)] as last from batch`;

/** The chores that visit every endpoint, and so are done on the first call of each day. */
export async function tidyDaily(ctx: Context, cutoff: Date): Promise<void> {
  const { prisma, sql } = ctx.db;
  const value = String(Math.floor(ctx.clock.now() / DAY_MS));
  if ((await prisma.setting.count({ where: { name: TIDIED_ON, value } })) > 0) return;

  await sql(REWIND_TASK_IDS);
  for (let cursor: string | null = ''; cursor !== null;) {
    const [batch]: { last: string | null }[] = await sql(TRIM_ENDPOINTS, [cursor, cutoff]);
    cursor = batch?.last ?? null;
  }
  await prisma.setting.upsert({ where: { name: TIDIED_ON }, create: { name: TIDIED_ON, value }, update: { value } });
}
