import { NIL } from 'uuid';
import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import type { Shard } from '@/lib/base/db/shard-map';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { isLatestSql, stillMissedSql } from '@/lib/deliveries/missed';
import { type EndpointKey, endpointOf, keyColumns } from '@/lib/engine/state/lock';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { expiringBefore } from '@/policy/retention';
import { type Chore, lockChore, saveChore } from '@/lib/base/db/chore';

const BATCH = 1000;
const BATCHES = 10;

const FAILED = `d.status <> 'succeeded'`;

/** Whether the finished delivery `d` is all that is left to say that its endpoint has missed its message. */
export const lastOfMissedSql = (appIds: string): string =>
  `case when ${FAILED} then ${stillMissedSql('null', appIds)} and ${isLatestSql(appIds)} end`;

const ADD_EXPIRED = `
  insert into teslim.expiry (app_id, endpoint_id, expired)
  select app_id, id, count(*) from unnest($1::text[], $2::text[]) as missed(app_id, id) group by 1, 2 order by 2
  on conflict (app_id, endpoint_id) do update set expired = expiry.expired + excluded.expired`;

/** Adds one to an endpoint's count of expired messages, for each time that it is named. */
export async function addExpired(sql: Sql, endpoints: EndpointKey[]): Promise<void> {
  if (endpoints.length > 0) await sql(ADD_EXPIRED, keyColumns(endpoints));
}

// A warning covers all that had failed by then, so the next is for a delivery that failed later.
const FIND_NEAR = `
  with near as (
    select * from teslim.finished_delivery d
    where ${FAILED} and (finished_at, id) > ($1, $2) and finished_at < $3 and ${inShard('$4')} order by finished_at, id limit ${BATCH}
  ), oldest as (
    select d.app_id, d.endpoint_id, min(d.finished_at) as failed_at from near d
    where (d.finished_at <= (
      select warned_at from teslim.expiry where app_id = d.app_id and endpoint_id = d.endpoint_id and ${inShard('$4')}
    )) is not true and ${lastOfMissedSql('$4')} group by 1, 2
  )
  select (select count(*) from near)::int as seen, app_id as "appId", endpoint_id as "endpointId", failed_at as "failedAt",
    json_build_array(round(date_part('epoch', last.finished_at) * 1000)::bigint, last.id)::text as reached
  from (select finished_at, id from near order by finished_at desc, id desc limit 1) as last left join oldest on true`;

const NOTE_WARNED = `
  insert into teslim.expiry (app_id, endpoint_id, warned_at)
  select app_id, id, $3::timestamptz from unnest($1::text[], $2::text[]) as warned(app_id, id) order by 2
  on conflict (app_id, endpoint_id) do update set warned_at = excluded.warned_at`;

type Row = { seen: number; reached: string } & (
  { appId: string; endpointId: string; failedAt: Date } | { appId: null }
);

async function warnBatch(
  ctx: Context,
  sql: Sql,
  appIds: string[],
  shard: Shard,
  retentionMs: number,
): Promise<boolean> {
  const now = ctx.clock.now();
  const chore: Chore = { name: 'warned-up-to', shard };
  const [failedAt = 0, id = NIL] = JSON.parse((await lockChore(sql, chore)) ?? '[]') as [
    failedAt?: number,
    id?: string,
  ];
  const before = Math.max(0, expiringBefore(retentionMs, now));
  const rows = await sql<Row>(FIND_NEAR, [new Date(failedAt), id, new Date(before), appIds]);
  if (!rows[0]) return true;
  const warned = rows.filter((found) => found.appId !== null);
  if (warned.length > 0) await sql(NOTE_WARNED, [...keyColumns(warned.map(endpointOf)), new Date(now)]);
  const alerts = warned.map(({ appId, endpointId, failedAt }) => ({
    appId,
    facts: { trigger: 'expiring' as const, endpointId, deletesAt: Math.max(now, failedAt.getTime() + retentionMs) },
  }));
  await raiseAlerts(sql, alerts, now);
  await saveChore(sql, chore, rows[0].reached);
  return rows[0].seen !== BATCH;
}

/** Alerts for some of a shard's endpoints whose missed messages the retention will soon delete. True when none is left within reach. */
export async function warnSome(ctx: Context, appIds: string[], shard: Shard, retentionMs: number): Promise<boolean> {
  for (let batch = 0; batch < BATCHES; batch++) {
    if (await ctx.db.sqlTransaction((sql) => warnBatch(ctx, sql, appIds, shard, retentionMs), BY_KEY)) return true;
  }
  return false;
}

/** How many messages an endpoint had missed when they were deleted, or erased as their publisher had asked. */
export async function countExpired(ctx: Context, { appId, id: endpointId }: EndpointKey): Promise<number> {
  return (await ctx.db.prisma.expiry.findFirst({ where: { appId, endpointId } }))?.expired ?? 0;
}
