import { SVIX_STATUS_SQL, type SvixStatus } from '@/lib/attempts/svix-status';
import type { Count } from '@/lib/base/db/count';
import type { Database, Sql } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { newId, packIds } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { withinOneLook } from '@/lib/deliveries/match-payloads';
import { unwantedAmong } from '@/lib/deliveries/unwanted';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { readRetention } from '@/lib/engine/state/read-retention';
import { sendableSql } from '@/lib/messages/sendable';
import { type Instant, MINUTE_MS } from '@/policy/time';
import type { ReplayKind } from './kinds';

export type AskedReplay = {
  kind: ReplayKind;
  after: Instant;
  before?: Instant;
  eventTypes?: string[];
  channel?: string;
  tag?: string;
  /** These two are asked of a message's latest delivery to the endpoint. The class is 500 for 5xx, and 0 for no status. */
  status?: SvixStatus['statusText'];
  statusClass?: number;
};

/** What a recovery stores. Its messages have numbers above `afterSeq`, and up to `lastSeq`. */
export type Replay = AskedReplay & { before: Instant; afterSeq: number; lastSeq: number };

// A message gets its time before it waits for its number, so the two orders differ a little.
const MARGIN_MS = 5 * MINUTE_MS;

// No index has an application's messages by time, so this halves the range of their numbers.
const LAST_BEFORE = `
  with recursive search(low, high) as (
    select 0::bigint, (select seq + 1 from teslim.message where app_id = $1 and seq is not null order by seq desc limit 1)
    union all
    select case when early then seq else low end, case when early then high else (low + high) / 2 end from search, lateral (
      select seq, created_at < $2 as early from teslim.message where app_id = $1 and seq >= (low + high) / 2 order by seq limit 1
    ) as probe where high - low > 1
  )
  select max(low)::float8 as seq from search`;

// The endpoint is compared inside the aggregates, so that the index on messages is the only one that can serve.
const PAST = `lateral (
  select bool_or(d.status = 'pending') filter (where own) is true as pending,
    bool_or(d.status = 'succeeded' or d.had_arrived) filter (where own) is true as arrived,
    bool_or(d.attempt_count > 0) filter (where own) is true as tried,
    (array_agg(d.id order by d.id desc) filter (where own))[1] as latest_id,
    (array_agg(${SVIX_STATUS_SQL} order by d.id desc) filter (where own))[1] as status,
    (array_agg(d.last_result order by d.id desc) filter (where own))[1] as result
  from (select *, endpoint_id = $2 as own from teslim.delivery where message_id = m.id and ${inShard(onlyApp('$1'))} offset 0) as d
) as past`;

const ASKED = `json_to_record($3::text::json) as f(
  kind text, after float8, before float8, "eventTypes" text[], channel text, tag text, status text, "statusClass" int)`;

/** Whether the replay `f` sends the message `m`, given its `past`, if the endpoint wants it. */
const REPLAYS = `(
  ${sendableSql('m')} and not past.pending and (f.kind = 'bulk-replay' or not (past.arrived or past.tried))
  and (coalesce(cardinality(f."eventTypes"), 0) = 0 or m.event_type = any(f."eventTypes"))
  and (f.channel is null or f.channel = any(m.channels)) and (f.tag is null or f.tag = any(m.tags))
  and (f.status is null or f.status = past.status)
  and (f."statusClass" is null or past.result is not null
    and f."statusClass" = case when past.result ~ '^[0-9]{3}$' then past.result::int / 100 * 100 else 0 end)
) is true`;

const LOOK = `
  select m.id as "messageId", m.event_type as "eventType", m.seq::float8, ${REPLAYS} as matches
  from ${ASKED}, lateral (
    select * from teslim.message where app_id = $1 and seq > $4 and seq <= $5
      and round(date_part('epoch', created_at) * 1000) between f.after and f.before - 1
    order by seq limit $6
  ) as m, ${PAST} order by m.seq`;

// Asks again, now under the lane's lock: a redelivery, an erasure or a retraction may have come between.
// Were `app_id` taken from a column, Citus would run it in every shard.
const QUEUE = `
  insert into teslim.pending_delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, source_id, had_arrived,
    recovery_id, track, due_at, created_at, seq, ordering_key, priority)
  select asked.id, $1::text, $2, m.id, 'message', m.event_type, 'recover', past.latest_id, past.arrived,
    $6, 'recovery', $7, $7, m.seq, m.ordering_key,
    coalesce((select priority from teslim.event_type where name = m.event_type collate "default"), 'normal')
  from ${ASKED}, unnest($4::text[], $5::uuid[]) as asked(message_id, id),
    lateral (select * from teslim.message where app_id = $1 and id = asked.message_id limit 1) as m, ${PAST}
  where ${REPLAYS}`;

async function lastSeqBefore(db: Database, appId: string, at: Instant): Promise<number> {
  const [found] = await byIndex(db)<{ seq: number }>(LAST_BEFORE, [appId, new Date(at)]);
  return found?.seq ?? 0;
}

/** Fixes what a replay covers. Nothing that is published later is part of it. */
export async function planReplay(ctx: Context, appId: string, asked: AskedReplay): Promise<Replay> {
  const now = ctx.clock.now();
  // An older message can outlive its delivery, and would then seem never to have been sent.
  const known = asked.kind === 'replay-missing' ? now - (await readRetention(ctx.db.sql)) : 0;
  const [after, before] = [Math.max(asked.after, known, 0), Math.min(asked.before ?? Infinity, now + 1)];
  const afterSeq = await lastSeqBefore(ctx.db, appId, after - MARGIN_MS);
  return { ...asked, after, before, afterSeq, lastSeq: await lastSeqBefore(ctx.db, appId, before + MARGIN_MS) };
}

/**
 * Looks at `limit` messages past the number `cursor`, or fewer if a payload filter would have too much to read.
 * `stoppedAt` is the last one's, unless there is no other.
 */
export async function findReplayed(
  db: Database,
  { appId, id: endpointId }: EndpointKey,
  replay: Replay,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<{ ids: string[]; unwanted: number; stoppedAt: string | null }> {
  type Row = { messageId: string; eventType: string; seq: number; matches: boolean | null };
  const values = [appId, endpointId, JSON.stringify(replay), cursor || replay.afterSeq, replay.lastSeq, limit + 1];
  const rows = await byIndex(db)<Row>(LOOK, values);
  const verdicts = await withinOneLook(
    db,
    appId,
    rows.slice(0, limit).map((row) => ({ ...row, endpointId })),
  );
  const unread = verdicts.findIndex(({ matches }) => matches === null);
  const looked = unread < 0 ? verdicts : verdicts.slice(0, unread);
  const matching = looked.filter(({ matches }) => matches);
  const unwanted = await unwantedAmong(db, appId, matching);
  return {
    ids: matching.filter((row) => !unwanted.has(row)).map(({ messageId }) => messageId),
    unwanted: unwanted.size,
    stoppedAt: rows.length > looked.length ? String(looked.at(-1)?.seq) : null,
  };
}

/** Counts among the first `limit` messages of the range. */
export async function countReplayed(
  db: Database,
  endpoint: EndpointKey,
  replay: Replay,
  limit: number,
): Promise<Count & { unwanted: number }> {
  const { ids, unwanted, stoppedAt } = await findReplayed(db, endpoint, replay, { limit });
  return { count: ids.length, exact: stoppedAt === null, unwanted };
}

/** Makes the deliveries of these messages. Their lane must be locked. */
export async function queueReplayed(
  sql: Sql,
  { appId, endpointId, id }: { appId: string; endpointId: string; id: string },
  replay: Replay,
  messageIds: string[],
  now: Date,
): Promise<void> {
  const copies = messageIds.map(() => newId('dlv', now.getTime()));
  await sql(QUEUE, [appId, endpointId, JSON.stringify(replay), messageIds, packIds('dlv', copies), id, now]);
}
