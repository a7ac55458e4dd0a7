import { NIL } from 'uuid';
import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { IS_LATEST, stillMissedSql } from '@/lib/deliveries/missed';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { expiringBefore } from '@/policy/retention';

const BATCH = 1000;
const BATCHES = 10;

const FAILED = `d.status <> 'succeeded'`;

/** Whether the finished delivery `d` is all that is left to say that its endpoint has missed its message. */
export const LAST_OF_MISSED = `case when ${FAILED} then ${stillMissedSql('null')} and ${IS_LATEST} end`;

/** Adds to each endpoint's count of expired messages, given the deliveries that the same statement is about to lose. */
export function countExpiredSql(deliveries: string): string {
  return `
    insert into teslim.expiry (app_id, endpoint_id, expired)
    select app_id, endpoint_id, count(*) from ${deliveries} d where ${LAST_OF_MISSED} group by 1, 2 order by 2
    on conflict (app_id, endpoint_id) do update set expired = expiry.expired + excluded.expired`;
}

// Taking the row makes workers take turns.
const LOCK_CURSOR = `
  insert into teslim.setting (name, value) values ('warned-up-to', '[]')
  on conflict (name) do update set value = setting.value returning value::json as cursor`;

// A warning covers all that had failed by then, so the next is for a delivery that failed later.
const WARN = `
  with near as (
    select * from teslim.finished_delivery d
    where ${FAILED} and (finished_at, id) > ($1, $2) and finished_at < $3 order by finished_at, id limit ${BATCH}
  ), oldest as (
    select d.app_id, d.endpoint_id, min(d.finished_at) as failed_at
    from near d left join teslim.expiry using (app_id, endpoint_id)
    where (d.finished_at <= warned_at) is not true and ${LAST_OF_MISSED} group by 1, 2
  ), warned as (
    insert into teslim.expiry (app_id, endpoint_id, warned_at) select app_id, endpoint_id, $4 from oldest order by 2
    on conflict (app_id, endpoint_id) do update set warned_at = excluded.warned_at
  ), moved as (
    update teslim.setting set value = json_build_array(round(date_part('epoch', last.finished_at) * 1000)::bigint, last.id)::text
    from (select * from near order by finished_at desc, id desc limit 1) as last where name = 'warned-up-to'
  )
  select (select count(*) from near)::int as seen, app_id as "appId", endpoint_id as "endpointId", failed_at as "failedAt"
  from (values (1)) as one left join oldest on true`;

type Row = { seen: number } & ({ appId: string; endpointId: string; failedAt: Date } | { appId: null });

async function warnBatch(ctx: Context, sql: Sql, retentionMs: number): Promise<boolean> {
  const now = ctx.clock.now();
  const [row] = await sql<{ cursor: [failedAt: number, id: string] }>(LOCK_CURSOR);
  const [failedAt = 0, id = NIL] = row?.cursor ?? [];
  const before = Math.max(0, expiringBefore(retentionMs, now));
  const rows = await sql<Row>(WARN, [new Date(failedAt), id, new Date(before), new Date(now)]);
  const alerts = rows
    .filter((found) => found.appId !== null)
    .map(({ appId, endpointId, failedAt }) => ({
      appId,
      facts: { trigger: 'expiring' as const, endpointId, deletesAt: Math.max(now, failedAt.getTime() + retentionMs) },
    }));
  await raiseAlerts(sql, alerts, now);
  return rows[0]?.seen !== BATCH;
}

/** Alerts for some of the endpoints whose missed messages the retention will soon delete. True when none is left. */
export async function warnSome(ctx: Context, retentionMs: number): Promise<boolean> {
  for (let batch = 0; batch < BATCHES; batch++) {
    if (await ctx.db.sqlTransaction((sql) => warnBatch(ctx, sql, retentionMs), BY_KEY)) return true;
  }
  return false;
}

/** How many messages an endpoint had missed when they were deleted, or erased as their publisher had asked. */
export async function countExpired(ctx: Context, { appId, id: endpointId }: EndpointKey): Promise<number> {
  return (await ctx.db.prisma.expiry.findFirst({ where: { appId, endpointId } }))?.expired ?? 0;
}
