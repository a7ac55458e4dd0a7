import type { Sql } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import type { Path } from '@/lib/base/errors';
import { newId, packIds } from '@/lib/base/ids';
import { addJobsSql, encodeJobs, type LaneKey } from '@/lib/base/jobs/add-jobs';
import { Slices } from '@/lib/base/thread';
import { policyOf } from '@/lib/engine/state/find-policy';
import { FEW_LANES, type NearbyWorker } from '@/lib/engine/state/nearby-workers';
import { wakeJobs } from '@/lib/engine/state/wake';
import type { Track } from '@/policy/delivery';
import { filteredBy } from '@/policy/filter';
import { wantsNotice } from '@/policy/notices';
import { FilteredPayload } from '@/policy/payload-filter/match';
import type { Policy } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import type { Because } from '@/text/issues';
import type { Audience } from './find-audiences';

export type NewMessage = {
  appId: string;
  id: string;
  kind: 'message' | 'notice';
  eventType: string;
  eventId: string | null;
  payload: string;
  channels: string[];
  tags: string[];
  orderingKey: string | null;
  subjectId: string | null;
  eraseAt: Date | null;
  traceContext?: string;
  createdAt: Date;
};

/** A request's Idempotency-Key, with a hash of the request and the messages that answered it. */
export type PublishKey = {
  key: string;
  digest: string | null;
  appIds: string[];
  messageIds: string[];
  refusals?: (Because & { path: Path })[] | null;
};

/** Only for a statement that commits by itself: a worker that is woken inside a transaction would look too soon. */
type FindWorker = (lanes: LaneKey[]) => NearbyWorker | undefined;

type Fresh = { message: NewMessage; audience: Audience };

export type InsertOptions = {
  findWorker?: FindWorker;
  /** Whether the deliveries go ahead of bulk work. By default those for a few lanes do. */
  live?: boolean;
  /** After this long behind another's lock, the statement fails. It holds for the rest of a transaction. */
  lockWaitMs?: number;
};

/** A condition that always holds, and is evaluated before any row is locked. */
const limitLockWaitSql = (parameter: string): string =>
  `(select set_config('lock_timeout', coalesce(${parameter}, current_setting('lock_timeout')), true)) is not null`;

// One statement, so one round trip and no transaction that waits for this process. Each application's number stays
// locked until the commit, which makes the numbers the order of commit; the feed and `ordered` rest on that.
// `behind` is how many of the same application's messages follow in this statement. The payloads come end to end, as
// bytes: in an array, each of their quotes would be escaped here and unescaped there.
// Citus takes each insert's rows to their shards, whichever those are. It would copy to every node whatever an inner
// insert, or a query with a reference table, read from another part.
const INSERT_MESSAGES = `
  with messages as (
    insert into teslim.message
      (app_id, id, kind, seq, event_type, event_id, payload, channels, tags, ordering_key, erase_at, subject_id, trace_context, created_at)
    with given as materialized (
      select * from json_to_recordset($1::json) as given(
        "appId" text, id text, kind teslim.delivery_kind, "eventType" text, "eventId" text, channels text[], tags text[],
        "orderingKey" text, "eraseAt" timestamptz, "subjectId" text, "traceContext" text, behind int, start int, bytes int)
      where ${limitLockWaitSql('$2')}
    ), numbered as materialized (
      select jsonb_object_agg("appId", teslim.take_numbers("appId", count)) as last_seqs
      from (select "appId", count(*) from given where kind = 'message' group by 1 order by 1) as counts
    )
    select "appId", id, kind, ((select last_seqs from numbered) -> "appId")::bigint - behind, "eventType", "eventId",
      convert_from(substr($6::bytea, start + 1, bytes), 'UTF8'), channels, tags, "orderingKey", "eraseAt",
      "subjectId", "traceContext", $3
    from given returning app_id, id, kind, seq, ordering_key
  ), keys as (
    insert into teslim.publish_key (key, digest, app_ids, message_ids, refusals, created_at)
    select *, $3 from json_to_recordset($5::json)
      as used(key text, digest text, "appIds" text[], "messageIds" text[], refusals jsonb)
  ), recipients as materialized (
    select *, (select priority from teslim.event_type where name = "eventType") from json_to_recordset($7::json)
      as given("appId" text, id text, "eventType" text, track teslim.track, deliveries uuid[], endpoints text[])
  )
  insert into teslim.pending_delivery
    (id, app_id, endpoint_id, message_id, kind, event_type, origin, seq, priority, track, due_at, created_at, ordering_key)
  select owed.id, app_id, owed.endpoint_id, messages.id, kind, "eventType", 'publish', seq,
    coalesce(priority, 'normal'), track, $3, $3, ordering_key
  from messages join recipients on "appId" = app_id and recipients.id = messages.id,
    unnest(deliveries, endpoints) as owed(id, endpoint_id)
  where coalesce(${addJobsSql('$4')}, 0) >= 0`;

function wants(
  filter: Audience['endpoints'][number],
  message: NewMessage,
  policy: Policy,
  payload?: FilteredPayload,
): boolean {
  const { ownPolicy } = filter;
  if (message.kind === 'notice')
    return wantsNotice(ownPolicy ? policyOf(ownPolicy) : policy, filter, message.eventType);
  return filteredBy(filter, message, payload) === null;
}

// Many messages times many patterns can take seconds, so the process gets to its other work in between.
async function recipientsOf(fresh: Fresh[], now: Instant): Promise<{ endpoints: string[]; deliveries: string[] }[]> {
  const slices = new Slices();
  const recipients = [];
  for (const { message, audience } of fresh) {
    const endpoints = [];
    let payload: FilteredPayload | undefined;
    for (const endpoint of audience.endpoints) {
      if (endpoint.payloadFilter) payload ??= new FilteredPayload(message.payload);
      if (wants(endpoint, message, audience.policy, payload)) endpoints.push(endpoint.id);
      if (slices.over) await slices.rest();
    }
    recipients.push({
      endpoints,
      deliveries: packIds(
        'dlv',
        endpoints.map(() => newId('dlv', now)),
      ),
    });
  }
  return recipients;
}

async function joinPayloads(payloads: string[], bytes: number): Promise<Buffer> {
  const [joined, slices] = [Buffer.allocUnsafe(bytes), new Slices()];
  let at = 0;
  for (const payload of payloads) {
    if (slices.over) await slices.rest();
    at += joined.write(payload, at);
  }
  return joined;
}

function trackOf(message: NewMessage, { policy }: Audience): Track {
  if (message.kind === 'notice') return 'bypass';
  return policy.cap ? 'unplaced' : 'first';
}

/** Stores new messages with their deliveries, and wakes the lanes. A notice that nobody wants is not stored. */
export async function insertMessages(
  sql: Sql,
  fresh: Fresh[],
  keys: PublishKey[],
  now: Instant,
  { findWorker, lockWaitMs, ...options }: InsertOptions,
): Promise<void> {
  const recipients = await recipientsOf(fresh, now);
  const lanes = new Map<string, LaneKey>();
  const [payloads, owed]: [string[], object[]] = [[], []];
  let end = 0;
  const rows = fresh.flatMap(({ message, audience }, index) => {
    const { endpoints = [], deliveries = [] } = recipients[index] ?? {};
    if (message.kind === 'notice' && endpoints.length === 0) return [];
    for (const endpointId of endpoints) lanes.set(endpointId, [message.appId, endpointId, now]);
    payloads.push(message.payload);
    const [start, bytes] = [end, Buffer.byteLength(message.payload)];
    end += bytes;
    const { appId, id, kind, eventType, eventId, channels, tags, orderingKey, eraseAt, subjectId, traceContext } =
      message;
    owed.push({ appId, id, eventType, track: trackOf(message, audience), deliveries, endpoints });
    return {
      appId,
      id,
      kind,
      eventType,
      eventId,
      channels,
      tags,
      orderingKey,
      eraseAt,
      subjectId,
      traceContext,
      behind: null as number | null,
      start,
      bytes,
    };
  });
  if (rows.length === 0 && keys.length === 0) return;

  const following = new Map<string, number>();
  for (const row of rows.toReversed()) {
    if (row.kind !== 'message') continue;
    row.behind = following.get(row.appId) ?? 0;
    following.set(row.appId, row.behind + 1);
  }
  const joined = await joinPayloads(payloads, end);
  const woken = [...lanes.values()];
  const live = options.live ?? woken.length <= FEW_LANES;
  const worker = findWorker?.(woken);
  await sql(INSERT_MESSAGES, [
    JSON.stringify(rows),
    lockWaitMs ?? null,
    new Date(now),
    encodeJobs(worker ? [] : wakeJobs(woken, live)),
    JSON.stringify(keys),
    joined,
    JSON.stringify(owed),
  ]);
  for (const lane of woken) worker?.wake(lane, { live });
}

const ERASE_SOONER = `
  with sooner as materialized (
    select asked.* from unnest($1::text[], $2::text[], $3::timestamptz[]) as asked(app_id, id, at), lateral (
      select from teslim.message
      where app_id = asked.app_id and id = asked.id and payload is not null and (erase_at <= asked.at) is not true
        and ${inShard('$1')} and ${limitLockWaitSql('$4')}
      for no key update
    ) as locked
  )
  update teslim.message set erase_at = sooner.at from sooner
  where message.app_id = sooner.app_id and message.id = sooner.id and ${inShard('$1', 'message.app_id')}`;

/** For repeats of one shard's stored messages: each publisher's bound on keeping the content holds, so the earliest does. */
export async function eraseSooner(sql: Sql, repeats: NewMessage[], { lockWaitMs }: InsertOptions): Promise<void> {
  const columns = (['appId', 'id', 'eraseAt'] as const).map((column) => repeats.map((message) => message[column]));
  await sql(ERASE_SOONER, [...columns, lockWaitMs ?? null]);
}
