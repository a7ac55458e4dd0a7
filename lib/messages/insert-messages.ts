import type { Sql } from '@/lib/db/database';
import { newId } from '@/lib/ids';
import { addJobsSql, encodeJobs, type LaneKey } from '@/lib/jobs/add-jobs';
import type { NearbyWorker } from '@/lib/lanes/nearby-workers';
import { wakeJobs } from '@/lib/lanes/wake';
import { policyOf } from '@/lib/policies/find-policy';
import type { Track } from '@/policy/delivery';
import { filteredBy } from '@/policy/filter';
import { wantsNotice } from '@/policy/notices';
import type { Instant } from '@/policy/time';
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
  subjectId: string | null;
  eraseAt: Date | null;
  createdAt: Date;
};

/** A request's Idempotency-Key, with a hash of the request and the messages that answered it. */
export type PublishKey = { key: string; digest: string | null; appIds: string[]; messageIds: string[] };

/** Only for a statement that commits by itself: a worker that is woken inside a transaction would look too soon. */
export type FindWorker = (lanes: LaneKey[]) => NearbyWorker | undefined;

// One statement, so one round trip and no transaction that waits for this process. Each application's number stays
// locked until the commit, which makes the numbers the order of commit; the feed and `ordered` rest on that.
// `behind` is how many of the same application's messages follow in this statement.
const INSERT_MESSAGES = `
  with given as (
    select * from rows from (
      json_to_recordset($1::json) as (
        "appId" text, id text, kind teslim.delivery_kind, "eventType" text, "eventId" text, channels text[], tags text[],
        "eraseAt" timestamptz, "subjectId" text, behind int, track teslim.track, deliveries text[], endpoints text[]),
      unnest($2::text[])
    )
  ), numbered as (
    insert into teslim.numbering (app_id, last_seq)
    select "appId", count(*) from given where kind = 'message' group by 1 order by 1
    on conflict (app_id) do update set last_seq = numbering.last_seq + excluded.last_seq
    returning app_id, last_seq
  ), messages as (
    insert into teslim.message
      (app_id, id, kind, seq, event_type, event_id, payload, channels, tags, erase_at, subject_id, created_at)
    select "appId", id, kind, last_seq - behind, "eventType", "eventId", unnest, channels, tags, "eraseAt", "subjectId", $3
    from given left join numbered on app_id = "appId"
  ), deliveries as (
    insert into teslim.delivery
      (id, app_id, endpoint_id, message_id, kind, event_type, origin, seq, status, track, due_at, created_at)
    select owed.id, "appId", owed.endpoint_id, given.id, kind, "eventType", 'publish', last_seq - behind, 'pending', track, $3, $3
    from given left join numbered on app_id = "appId", unnest(deliveries, endpoints) as owed(id, endpoint_id)
  ), keys as (
    insert into teslim.publish_key (key, digest, app_ids, message_ids, created_at)
    select *, $3 from json_to_recordset($5::json) as used(key text, digest text, "appIds" text[], "messageIds" text[])
  )
  select ${addJobsSql('$4')}`;

function recipientsOf(message: NewMessage, { endpoints, policy }: Audience): string[] {
  return endpoints
    .filter((endpoint) =>
      message.kind === 'notice'
        ? wantsNotice(endpoint.ownPolicy ? policyOf(endpoint.ownPolicy) : policy, endpoint, message.eventType)
        : filteredBy(endpoint, message) === null,
    )
    .map(({ id }) => id);
}

function trackOf(message: NewMessage, { policy }: Audience): Track {
  if (message.kind === 'notice') return 'bypass';
  return policy.cap ? 'unplaced' : 'first';
}

/** Stores new messages with their deliveries, and wakes the lanes. A notice that nobody wants is not stored. */
export async function insertMessages(
  sql: Sql,
  fresh: { message: NewMessage; audience: Audience }[],
  keys: PublishKey[],
  now: Instant,
  findWorker?: FindWorker,
): Promise<void> {
  const lanes = new Map<string, LaneKey>();
  const payloads: string[] = [];
  const rows = fresh.flatMap(({ message, audience }) => {
    const endpoints = recipientsOf(message, audience);
    if (message.kind === 'notice' && endpoints.length === 0) return [];
    for (const endpointId of endpoints) lanes.set(endpointId, [message.appId, endpointId]);
    payloads.push(message.payload);
    const deliveries = endpoints.map(() => newId('dlv', now));
    const track = trackOf(message, audience);
    return {
      ...message,
      payload: undefined,
      createdAt: undefined,
      behind: null as number | null,
      track,
      deliveries,
      endpoints,
    };
  });
  if (rows.length === 0 && keys.length === 0) return;

  const following = new Map<string, number>();
  for (const row of rows.toReversed()) {
    if (row.kind !== 'message') continue;
    row.behind = following.get(row.appId) ?? 0;
    following.set(row.appId, row.behind + 1);
  }
  const woken = [...lanes.values()];
  const worker = findWorker?.(woken);
  await sql(INSERT_MESSAGES, [
    JSON.stringify(rows),
    payloads,
    new Date(now),
    encodeJobs(worker ? [] : wakeJobs(woken)),
    JSON.stringify(keys),
  ]);
  for (const lane of woken) worker?.wake(lane);
}

const ERASE_SOONER = `
  update teslim.message set erase_at = asked.at
  from unnest($1::text[], $2::text[], $3::timestamptz[]) as asked(app_id, id, at)
  where message.app_id = asked.app_id and message.id = asked.id and payload is not null and (erase_at <= asked.at) is not true`;

/** For repeats of stored messages: each publisher's bound on keeping the content holds, so the earliest does. */
export async function eraseSooner(sql: Sql, repeats: NewMessage[]): Promise<void> {
  if (repeats.length === 0) return;
  await sql(
    ERASE_SOONER,
    (['appId', 'id', 'eraseAt'] as const).map((column) => repeats.map((message) => message[column])),
  );
}
