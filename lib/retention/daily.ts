import { byIndex } from '@/lib/base/db/planning';
import { inShard } from '@/lib/base/db/shards';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { type EndpointKey, keyColumns } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { DAY_MS } from '@/policy/time';
import { type Chore, readChore, saveChore, upkeepShards } from '@/lib/base/db/chore';

const BATCH = 200;

// Every call that adds jobs spends a value of this 32-bit sequence. At 1,000 calls a second it would run out in 25 days.
const REWIND_TASK_IDS = `
  select setval(pg_get_serial_sequence('${QUEUE_SCHEMA}._private_tasks', 'id'), max(id)) from ${QUEUE_SCHEMA}._private_tasks`;

const NEXT_ENDPOINTS = `
  select app_id as "appId", id, (
    select a.at - interval '1 minute' from teslim.attempt a
    where ${inRange('a', 'e.id', 'attempts')} and ${inShard('$3')} order by a.id limit 1
  ) as "unusedBefore"
  from teslim.endpoint e where (app_id, id) > ($1, $2) and ${inShard('$3')} order by app_id, id limit ${BATCH}`;

const OWN = inShard('$1');

const trimSql = (table: string, condition: string): string => `
  delete from teslim.${table} where ${OWN} and ctid = any(array(
    select old.ctid from unnest($1::text[], $2::text[], $5::timestamptz[]) as batch(app_id, endpoint_id, unused_before), lateral (
      select ctid from teslim.${table} old
      where app_id = batch.app_id and endpoint_id = batch.endpoint_id and ${OWN} and ${condition} offset 0
    ) as old))`;

// An edit of release 0.1's is kept while an attempt from before it is: it tells that the attempt's response may quote an earlier secret.
const TRIM_ENDPOINTS = `
  with counters as (${trimSql('counter', 'bucket < $3')}),
  templates as (${trimSql('request_template', 'used_until < least($4, unused_before)')}),
  history as (${trimSql('history_entry', `at < least($3, case when action in ('edited', 'headers-changed') then unused_before end)`)})
  ${trimSql('recovery', `updated_at < $3 and filter is null and (select true from teslim.delivery d where d.recovery_id = old.id and ${OWN} limit 1) is null`)}`;

type Visited = EndpointKey & { unusedBefore: Date | null };

async function trimEndpoints(ctx: Context, appIds: string[], cutoff: Date): Promise<void> {
  const sql = byIndex(ctx.db);
  // No attempt from before then is still to be recorded.
  const yesterday = new Date(ctx.clock.now() - DAY_MS);
  for (let last: EndpointKey | undefined = { appId: '', id: '' }; last;) {
    const batch: Visited[] = await sql(NEXT_ENDPOINTS, [last.appId, last.id, appIds]);
    const unused = batch.map(({ unusedBefore }) => unusedBefore);
    if (batch.length > 0) await sql(TRIM_ENDPOINTS, [...keyColumns(batch), cutoff, yesterday, unused]);
    last = batch[BATCH - 1];
  }
}

/** The chores that visit every endpoint, and so are done on the first call of each day that reaches its shard. */
export async function tidyDaily(ctx: Context, cutoff: Date): Promise<void> {
  const { prisma, sql } = ctx.db;
  const today = String(Math.floor(ctx.clock.now() / DAY_MS));
  await upkeepShards(ctx, async (appIds, shard) => {
    const chore: Chore = { name: 'tidied-on', shard };
    if ((await readChore(sql, chore)) === today) return;
    await sql(REWIND_TASK_IDS);
    await prisma.catalogWarning.deleteMany({ where: { lastAt: { lt: cutoff } } });
    await trimEndpoints(ctx, appIds, cutoff);
    await saveChore(sql, chore, today);
  });
}
