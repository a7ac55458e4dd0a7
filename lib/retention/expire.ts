import { BY_KEY } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { countExpiredSql, LAST_OF_MISSED } from './expiring';

const BATCH = 1000;
// A job this short holds up no shutdown.
const BATCHES = 10;

/** A statement that deletes the attempts of the deliveries in `gone`, which no foreign key does. */
const deleteAttemptsSql = (gone: string): string => `
  delete from teslim.separate_attempt where ctid = any(array(
    select a.ctid from ${gone} d, lateral (
      select ctid from teslim.separate_attempt where app_id = d.app_id and delivery_id = d.id offset 0
    ) as a))`;

const DELETE_DELIVERIES = `
  with gone as (
    delete from teslim.finished_delivery where ctid = any(array(
      select ctid from teslim.finished_delivery where finished_at >= $1 and finished_at < $2
      order by finished_at limit ${BATCH} for update skip locked
    )) returning *
  ), attempts as (${deleteAttemptsSql('gone')}), counted as (${countExpiredSql('gone')})
  select count(*)::int as count, max(finished_at) as last from gone`;

export const UNUSED = `(select bool_or(d.app_id = m.app_id) from teslim.delivery d where d.message_id = m.id) is not true`;

const LOCK_MESSAGES = `
  select app_id as "appId", id, created_at as "createdAt" from teslim.message m
  where created_at >= $1 and created_at < $2 and ${UNUSED}
  order by created_at limit ${BATCH} for update skip locked`;

// Asks again under the lock. A single statement would miss a delivery committed while it ran, and cascade to it.
const DELETE_MESSAGES = `
  delete from teslim.message m using unnest($1::text[], $2::text[]) as old(app_id, id)
  where m.app_id = old.app_id and m.id = old.id and ${UNUSED}`;

async function expireDeliveries(ctx: Context, cutoff: Date): Promise<boolean> {
  let cursor = new Date(0);
  for (let batch = 0; batch < BATCHES; batch++) {
    const [gone] = await ctx.db.sql<{ count: number; last: Date }>(DELETE_DELIVERIES, [cursor, cutoff]);
    if (gone?.count !== BATCH) return true;
    cursor = gone.last;
  }
  return false;
}

async function expireMessages(ctx: Context, cutoff: Date): Promise<boolean> {
  let cursor = new Date(0);
  for (let batch = 0; batch < BATCHES; batch++) {
    const old = await ctx.db.sqlTransaction(async (sql) => {
      const rows = await sql<{ appId: string; id: string; createdAt: Date }>(LOCK_MESSAGES, [cursor, cutoff]);
      if (rows.length > 0) await sql(DELETE_MESSAGES, [rows.map((row) => row.appId), rows.map((row) => row.id)]);
      return rows;
    }, BY_KEY);
    const last = old[BATCH - 1];
    if (!last) return true;
    cursor = last.createdAt;
  }
  return false;
}

/** Deletes some of the deliveries that finished before `cutoff`, then the older messages that have none. True when none is left. */
export async function expireSome(ctx: Context, cutoff: Date): Promise<boolean> {
  return (await expireDeliveries(ctx, cutoff)) && expireMessages(ctx, cutoff);
}

const COUNTED = 1_000_000;

const COUNT_EXPIRING = `
  select * from (
    select count(*)::int as deliveries, count(*) filter (where missed)::int as missed from (
      select ${LAST_OF_MISSED} as missed from teslim.finished_delivery d where finished_at < $1 limit ${COUNTED}
    ) as old
  ) as deliveries, (
    select count(*)::int as messages from (
      select from teslim.message m where created_at < $1 and (
        select bool_or(d.app_id = m.app_id and (d.finished_at < $1) is not true) from teslim.delivery d where d.message_id = m.id
      ) is not true limit ${COUNTED}
    ) as old
  ) as messages`;

/** `missed` are messages that an endpoint never got, and that Recover could still send. Unless `exact`, there are more. */
export type Expiring = { messages: number; deliveries: number; missed: number; exact: boolean };

/** What a retention that reaches back to `cutoff` would delete now. */
export async function countExpiring(ctx: Context, cutoff: Date): Promise<Expiring> {
  const [row] = await ctx.db.sql<Omit<Expiring, 'exact'>>(COUNT_EXPIRING, [cutoff]);
  const { messages = 0, deliveries = 0, missed = 0 } = row ?? {};
  return { messages, deliveries, missed, exact: Math.max(messages, deliveries) < COUNTED };
}
