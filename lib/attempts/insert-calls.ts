import type { Sql } from '@/lib/db/database';
import type { Call } from './entry';

// Nothing conflicts, except when a commit is repeated because its answer was lost.
const INSERT_CALLS = `
  with given as (
    select *, to_timestamp("createdAt" / 1000) as at from json_to_recordset($1::json) as call(
      id text, "appId" text, "endpointId" text, "messageId" text, kind teslim.delivery_kind, "eventType" text,
      track teslim.track, "createdAt" float8, payload text, "hookAnswer" jsonb)
  ), messages as (
    insert into teslim.message (app_id, id, kind, event_type, payload, hook_answer, created_at)
    select "appId", "messageId", kind, "eventType", payload, "hookAnswer", at from given on conflict do nothing
  )
  insert into teslim.delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, track, due_at, created_at)
  select id, "appId", "endpointId", "messageId", kind, "eventType", 'publish', 'pending', track, at, at
  from given on conflict do nothing`;

/** Stores tests and hook calls as pending, for the rest of the same transaction to finish like any delivery. */
export async function insertCalls(sql: Sql, calls: (Call & { appId: string; endpointId: string })[]): Promise<void> {
  if (calls.length === 0) return;
  await sql(INSERT_CALLS, [JSON.stringify(calls.map(({ delivery, ...call }) => ({ ...delivery, ...call })))]);
}
