import type { Sql } from '@/lib/db/database';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/idempotency';
import type { Instant } from '@/policy/time';
import type { NewMessage } from './insert-messages';

/** An erased one has no payload. */
export type StoredMessage = Omit<NewMessage, 'payload' | 'kind' | 'subjectId'> & { payload: string | null };

const COLUMNS = `app_id as "appId", id, event_type as "eventType", event_id as "eventId", payload, channels, tags,
  case when created_at > $4 then idempotency_key end as "idempotencyKey", created_at as "createdAt"`;

// A key that has run out is taken off its message here, when it is wanted again, so nothing has to sweep for it.
const FIND_EARLIER = `
  with run_out as (
    update teslim.message set idempotency_key = null where idempotency_key = any($3::text[]) and created_at <= $4
  )
  select found.* from unnest($1::text[], $2::text[]) as asked(app_id, id), lateral (
    select ${COLUMNS} from teslim.message where app_id = asked.app_id and id = asked.id limit 1
  ) as found
  union all
  select ${COLUMNS} from teslim.message where idempotency_key = any($3::text[])`;

/** The stored messages that have one of these ids or idempotency keys. */
export async function findEarlier(
  sql: Sql,
  ids: { appId: string; id: string }[],
  keys: string[],
  now: Instant,
): Promise<StoredMessage[]> {
  if (ids.length === 0 && keys.length === 0) return [];
  const values = [ids.map(({ appId }) => appId), ids.map(({ id }) => id), keys, new Date(now - IDEMPOTENCY_KEPT_MS)];
  return sql<StoredMessage>(FIND_EARLIER, values);
}
