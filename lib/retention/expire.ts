import { AT_PLACES, PLACE, type Placed, placesOf } from '@/lib/base/db/across-shards';
import type { Sql } from '@/lib/base/db/database';
import type { Shard } from '@/lib/base/db/shard-map';
import { everyShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { endpointOf, keyColumns } from '@/lib/engine/state/lock';
import { type Cursor, withCursor } from './cursor';
import { addExpired, lastOfMissedSql } from './expiring';

const BATCH = 1000;
// A job this short holds up no shutdown.
const BATCHES = 10;

const OWN = inShard('$1');

const LOCK_DELIVERIES = `
  select "appId", place, endpoint_id as "endpointId", message_id as "messageId", finished_at as "finishedAt", ${lastOfMissedSql('$1')} as missed
  from (
    select ${PLACE}, * from teslim.finished_delivery where finished_at >= $2 and finished_at < $3 and ${OWN}
    order by finished_at limit ${BATCH} for update skip locked
  ) as d order by finished_at`;

type Expired = Placed & { endpointId: string; messageId: string; finishedAt: Date; missed: boolean | null };

/** A statement that deletes the attempts of the deliveries in `gone`, or what scripts made of them, which no foreign key does. */
const deleteAttemptsSql = (table: string): string => `
  delete from teslim.${table} where ${OWN} and ctid = any(array(
    select a.ctid from gone d, lateral (
      select ctid from teslim.${table} where app_id = d.app_id and delivery_id = d.id and ${OWN} offset 0
    ) as a))`;

const DELETE_DELIVERIES = `
  with gone as (delete from teslim.finished_delivery where ${AT_PLACES} returning app_id, id),
  attempts as (${deleteAttemptsSql('separate_attempt')}), scripted as (${deleteAttemptsSql('scripted_request')})
  select count(*) from gone`;

/** Whether the message `m` has no delivery. `$1` leads to its shard. */
export const UNUSED = `(select bool_or(d.app_id = m.app_id) from teslim.delivery d where d.message_id = m.id and ${OWN}) is not true`;

const NEXT_MESSAGES = `
  select app_id as "appId", id, created_at as "createdAt" from teslim.message
  where created_at > $2 and created_at < $3 and ${OWN} order by created_at fetch first ${BATCH} rows with ties`;

const LOCK_UNUSED = `
  select m.app_id as "appId", m.id, m.created_at as "createdAt",
    (select true from teslim.message where app_id = m.app_id and id = m.id and ${OWN} for update skip locked) as locked
  from unnest($1::text[], $2::text[]) as old(app_id, id),
    lateral (select app_id, id, created_at from teslim.message where app_id = old.app_id and id = old.id and ${OWN} limit 1) as m
  where m.created_at <= $3 and ${UNUSED}`;

// Asks again under the lock. A single statement would miss a delivery committed while it ran, and cascade to it.
const DELETE_MESSAGES = `
  delete from teslim.message m using unnest($1::text[], $2::text[]) as old(app_id, id)
  where m.app_id = old.app_id and m.id = old.id and ${inShard('$1', 'm.app_id')} and ${UNUSED}`;

type Key = { appId: string; id: string };
type Old = Key & { createdAt: Date };

/** Deletes those of these messages, up to the cursor, that have no delivery. One that another session has locked moves it back. */
async function deleteUnused(sql: Sql, messages: Key[], cursor: Cursor): Promise<void> {
  const unused = await sql<Old & { locked: true | null }>(LOCK_UNUSED, [...keyColumns(messages), new Date(cursor.at)]);
  const free = unused.filter(({ locked }) => locked);
  if (free.length > 0) await sql(DELETE_MESSAGES, keyColumns(free));
  for (const { locked, createdAt } of unused) if (!locked) cursor.rewindTo(createdAt);
}

async function expireDeliveries(ctx: Context, appIds: string[], shard: Shard, cutoff: Date): Promise<boolean> {
  let from = new Date(0);
  for (let batch = 0; batch < BATCHES; batch++) {
    const last = await withCursor(ctx, shard, async (sql, cursor) => {
      const old = await sql<Expired>(LOCK_DELIVERIES, [appIds, from, cutoff]);
      if (old.length === 0) return;
      await sql(DELETE_DELIVERIES, placesOf(old));
      await addExpired(sql, old.filter(({ missed }) => missed).map(endpointOf));
      const messages = old.map(({ appId, messageId }) => ({ appId, id: messageId }));
      await deleteUnused(sql, messages, cursor);
      return old[BATCH - 1];
    });
    if (!last) return true;
    from = last.finishedAt;
  }
  return false;
}

async function expireMessages(ctx: Context, appIds: string[], shard: Shard, cutoff: Date): Promise<boolean> {
  for (let batch = 0; batch < BATCHES; batch++) {
    const more = await withCursor(ctx, shard, async (sql, cursor) => {
      const old = await sql<Old>(NEXT_MESSAGES, [appIds, new Date(cursor.at), cutoff]);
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

/** Deletes some of a shard's deliveries that finished before `cutoff`, then the older messages that have none. True when none is left within reach. */
export async function expireSome(ctx: Context, appIds: string[], shard: Shard, cutoff: Date): Promise<boolean> {
  return (await expireDeliveries(ctx, appIds, shard, cutoff)) && expireMessages(ctx, appIds, shard, cutoff);
}

const COUNTED = 1_000_000;

const COUNT_EXPIRING = `
  select * from (
    select count(*)::int as deliveries, count(*) filter (where missed)::int as missed from (
      select ${lastOfMissedSql('$1')} as missed from teslim.finished_delivery d where finished_at < $2 and ${OWN} limit ${COUNTED}
    ) as old
  ) as deliveries, (
    select count(*)::int as messages from (
      select from teslim.message m where created_at < $2 and ${OWN} and (
        select bool_or(d.app_id = m.app_id and (d.finished_at < $2) is not true) from teslim.delivery d
        where d.message_id = m.id and ${OWN}
      ) is not true limit ${COUNTED}
    ) as old
  ) as messages`;

/** `missed` are messages that an endpoint never got, and that Recover could still send. Unless `exact`, there are more. */
export type Expiring = { messages: number; deliveries: number; missed: number; exact: boolean };

/** What a retention that reaches back to `cutoff` would delete now. */
export async function countExpiring(ctx: Context, cutoff: Date): Promise<Expiring> {
  type Row = Omit<Expiring, 'exact'>;
  const rows = (await everyShard(ctx.db, (appIds) => ctx.db.sql<Row>(COUNT_EXPIRING, [appIds, cutoff]))).flat();
  const sum = (name: keyof Row): number => rows.reduce((total, row) => total + row[name], 0);
  const exact = rows.every(({ messages, deliveries }) => Math.max(messages, deliveries) < COUNTED);
  return { messages: sum('messages'), deliveries: sum('deliveries'), missed: sum('missed'), exact };
}
