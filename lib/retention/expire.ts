import type { Sql } from '@/lib/base/db/database';
import type { Context } from '@/lib/context';
import { keyColumns } from '@/lib/engine/state/lock';
import { type Cursor, withCursor } from './cursor';
import { countExpiredSql, LAST_OF_MISSED } from './expiring';

const BATCH = 1000;
// A job this short holds up no shutdown.
const BATCHES = 10;

/** A statement that deletes the attempts of the deliveries in `gone`, or what scripts made of them, which no foreign key does. */
const deleteAttemptsSql = (gone: string, table = 'separate_attempt'): string => `
  delete from teslim.${table} where ctid = any(array(
    select a.ctid from ${gone} d, lateral (
      select ctid from teslim.${table} where app_id = d.app_id and delivery_id = d.id offset 0
    ) as a))`;

const DELETE_DELIVERIES = `
  with gone as (
    delete from teslim.finished_delivery where ctid = any(array(
      select ctid from teslim.finished_delivery where finished_at >= $1 and finished_at < $2
      order by finished_at limit ${BATCH} for update skip locked
    )) returning *
  ), attempts as (${deleteAttemptsSql('gone')}), scripted as (${deleteAttemptsSql('gone', 'scripted_request')}),
  counted as (${countExpiredSql('gone')})
  select count(*)::int as count, max(finished_at) as last,
    json_agg(json_build_object('appId', app_id, 'id', message_id)) as messages
  from gone`;

export const UNUSED = `(select bool_or(d.app_id = m.app_id) from teslim.delivery d where d.message_id = m.id) is not true`;

const NEXT_MESSAGES = `
  select app_id as "appId", id, created_at as "createdAt" from teslim.message
  where created_at > $1 and created_at < $2 order by created_at fetch first ${BATCH} rows with ties`;

const LOCK_UNUSED = `
  select m.app_id as "appId", m.id, m.created_at as "createdAt",
    (select true from teslim.message where app_id = m.app_id and id = m.id for update skip locked) as locked
  from unnest($1::text[], $2::text[]) as old(app_id, id),
    lateral (select app_id, id, created_at from teslim.message where app_id = old.app_id and id = old.id limit 1) as m
  where m.created_at <= $3 and ${UNUSED}`;

// Asks again under the lock. A single statement would miss a delivery committed while it ran, and cascade to it.
const DELETE_MESSAGES = `
  delete from teslim.message m using unnest($1::text[], $2::text[]) as old(app_id, id)
  where m.app_id = old.app_id and m.id = old.id and ${UNUSED}`;

type Key = { appId: string; id: string };
type Old = Key & { createdAt: Date };

/** Deletes those of these messages, up to the cursor, that have no delivery. One that another session has locked moves it back. */
async function deleteUnused(sql: Sql, messages: Key[], cursor: Cursor): Promise<void> {
  const unused = await sql<Old & { locked: true | null }>(LOCK_UNUSED, [...keyColumns(messages), new Date(cursor.at)]);
  await sql(DELETE_MESSAGES, keyColumns(unused.filter(({ locked }) => locked)));
  for (const { locked, createdAt } of unused) if (!locked) cursor.rewindTo(createdAt);
}

async function expireDeliveries(ctx: Context, cutoff: Date): Promise<boolean> {
  let from = new Date(0);
  for (let batch = 0; batch < BATCHES; batch++) {
    const gone = await withCursor(ctx, async (sql, cursor) => {
      type Row = { count: number; last: Date; messages: Key[] | null };
      const [row] = await sql<Row>(DELETE_DELIVERIES, [from, cutoff]);
      if (row?.messages) await deleteUnused(sql, row.messages, cursor);
      return row;
    });
    if (gone?.count !== BATCH) return true;
    from = gone.last;
  }
  return false;
}

async function expireMessages(ctx: Context, cutoff: Date): Promise<boolean> {
  for (let batch = 0; batch < BATCHES; batch++) {
    const more = await withCursor(ctx, async (sql, cursor) => {
      const old = await sql<Old>(NEXT_MESSAGES, [new Date(cursor.at), cutoff]);
      const last = old.at(-1)?.createdAt.getTime();
      if (last === undefined) return false;
      cursor.at = last;
      await deleteUnused(sql, old, cursor);
      return old.length >= BATCH && cursor.at === last;
    });
    if (!more) return true;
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
