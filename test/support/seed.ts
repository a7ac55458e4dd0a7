import type { Sql } from '@/lib/base/db/database';
import { firstIdAt, packIds } from '@/lib/base/ids';

const INSERT = `
  with seeded as (
    select id, md5(id::text) as message_id, to_timestamp(at / 1000) as at, n
    from unnest($1::uuid[], $2::float8[]) with ordinality as row(id, at, n)
  ), messages as (
    insert into teslim.message (app_id, id, kind, event_type, payload, created_at)
    select $3, message_id, 'message', $6, '{"n":' || n || '}', at from seeded
  ), pending as (
    insert into teslim.pending_delivery
      (id, app_id, endpoint_id, message_id, kind, event_type, origin, track, due_at, attempt_count, last_result, created_at)
    select id, $3, $4, message_id, 'message', $6, 'publish', 'held', $7, 1, '500', at from seeded where $7::timestamptz is not null
  )
  insert into teslim.finished_delivery
    (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, reason, attempt_count, last_result, created_at, finished_at)
  select id, $3, $4, message_id, 'message', $6, 'publish', $5::text::teslim.delivery_status,
    case when $5 = 'dead' then 'exhausted' end, 1, case when $5 = 'dead' then '500' else '200' end, at, at
  from seeded where $7::timestamptz is null`;

/** With `dueAt`, they wait for a retry at that time. */
type Seed = {
  count: number;
  from: number;
  everyMs?: number;
  status?: 'succeeded' | 'dead';
  eventType?: string;
  dueAt?: number;
};

let seeded = 0;

/** Stores deliveries directly, each with a message of its own: for tests that need more than is worth sending. */
export async function seedDeliveries(
  sql: Sql,
  endpoint: { id: string; appId: string },
  { count, from, everyMs = 1, status = 'succeeded', eventType = 'seeded', dueAt }: Seed,
) {
  const times = Array.from({ length: count }, (_, index) => from + index * everyMs);
  const ids = times.map((at) => firstIdAt('dlv', at).slice(0, -16) + String(++seeded).padStart(16, '0'));
  await sql(INSERT, [
    packIds('dlv', ids),
    times,
    endpoint.appId,
    endpoint.id,
    status,
    eventType,
    dueAt && new Date(dueAt),
  ]);
  return ids;
}
