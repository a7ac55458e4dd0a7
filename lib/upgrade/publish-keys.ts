import type { Database } from '@/lib/base/db/database';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/base/idempotency';
import { withOldTables } from './stage';

const BATCH = 5000;

const FIRST = `
  select (max(created_at) - interval '${IDEMPOTENCY_KEPT_MS} ms')::text as since from teslim.message`;

// Release 0.1 kept a publish's Idempotency-Key in its messages. A batch's keys ended in a dot and the message's place.
const COPY = `
  with stretch as (
    select max(created_at) as until from (
      select created_at from teslim.message where created_at > $2 order by created_at limit ${BATCH}
    ) as next
  ), requests as (
    select distinct split_part(idempotency_key, '.', 1) as request from teslim.message
    where created_at > $2 and created_at <= (select until from stretch)
  ), copied as (
    insert into teslim.publish_key (key, app_ids, message_ids, created_at)
    select request, answer.* from requests, lateral (
      select array_agg(app_id order by place), array_agg(id order by place), max(created_at) as created_at
      from teslim.message, lateral (select nullif(split_part(idempotency_key, '.', 2), '')::int) as batch (place)
      where idempotency_key >= request and idempotency_key < request || '/' and split_part(idempotency_key, '.', 1) = request
    ) as answer where answer.created_at > $1
    on conflict do nothing
  )
  select until::text from stretch`;

/** Copies the keys that are still in force. Yields after each batch. */
export async function* copyPublishKeys(db: Database): AsyncGenerator<void> {
  const [first] = await db.sql<{ since: string | null }>(FIRST);
  for (let after = first?.since; after; yield) {
    const copied = await withOldTables(db, (sql) => sql<{ until: string | null }>(COPY, [first?.since, after]));
    after = copied?.[0]?.until;
  }
}
