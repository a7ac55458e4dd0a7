import { hash } from 'node:crypto';
import type { Sql } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/base/idempotency';
import type { Instant } from '@/policy/time';
import type { NewMessage, PublishKey } from './insert-messages';

export type MessageKey = { appId: string; id: string };

/** An erased one has no payload. One that is `unpublished` has been committed from SQL, and waits in the outbox. */
export type EarlierMessage = Omit<NewMessage, 'payload' | 'kind' | 'subjectId' | 'eraseAt'> & {
  payload: string | null;
  erasedChecksum?: string | null;
  retractedAt?: Date | null;
  unpublished?: boolean;
};

// A key that has run out is deleted here if it is wanted again before the retention has come to it.
const FIND_KEYS = `
  with run_out as (delete from teslim.publish_key where key = any($1::text[]) and created_at <= $2)
  select key, digest, app_ids as "appIds", message_ids as "messageIds", refusals from teslim.publish_key
  where key = any($1::text[]) and created_at > $2`;

// One statement, so that a row which a worker moves meanwhile is seen in one table or the other. A cluster reads them in
// this order, and a row that it misses even so makes the insert fail.
const FIND_MESSAGES = `
  with waiting as materialized (
    select found.* from unnest($1::text[], $2::text[]) as asked(app_id, id), lateral (
      select app_id, message_id, event_type, event_id, payload, channels, tags, ordering_key
      from teslim.outbox where app_id = asked.app_id and message_id = asked.id and not refused limit 1
    ) as found
  ), stored as materialized (
    select found.* from unnest($1::text[], $2::text[]) as asked(app_id, id), lateral (
      select app_id as "appId", id, event_type as "eventType", event_id as "eventId", payload, channels, tags,
        ordering_key as "orderingKey", created_at as "createdAt", erased_checksum as "erasedChecksum", retracted_at as "retractedAt"
      from teslim.message where app_id = asked.app_id and id = asked.id and ${inShard('$1')} limit 1
    ) as found
  )
  select *, false as unpublished from stored
  union all
  select *, null, null, null, true from waiting where (app_id, message_id) not in (select "appId", id from stored)`;

export async function findKeys(sql: Sql, keys: string[], now: Instant): Promise<PublishKey[]> {
  return keys.length === 0 ? [] : sql<PublishKey>(FIND_KEYS, [keys, new Date(now - IDEMPOTENCY_KEPT_MS)]);
}

/** For messages of one shard. */
export function findEarlier(sql: Sql, wanted: MessageKey[]): Promise<EarlierMessage[]> {
  return sql<EarlierMessage>(FIND_MESSAGES, [wanted.map(({ appId }) => appId), wanted.map(({ id }) => id)]);
}

/** For an erased message, this compares what `teslim.checksum` made of its payload. Release 0.1 kept none. */
export function hasPayload(earlier: EarlierMessage, payload: string): boolean {
  if (earlier.payload !== null) return earlier.payload === payload;
  return !earlier.erasedChecksum || earlier.erasedChecksum === hash('sha256', earlier.id + payload).slice(0, 8);
}
