import type { Sql } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { packId } from '@/lib/base/ids';
import { ENDING_FIELDS, insertFinishedSql } from '@/lib/engine/state/finish-deliveries';
import { placeSql } from '@/lib/engine/state/ranges';
import type { Call } from './entry';

export type PlacedCall = Call & { appId: string; endpointId: string };

const givenSql = (parameter: string): string => `
  select *, "appId" as app_id, "endpointId" as endpoint_id, "messageId" as message_id, "eventType" as event_type,
    'publish'::teslim.delivery_origin as origin, to_timestamp("createdAt" / 1000) as created_at,
    null::uuid as source_id, null as recovery_id, 0 as attempt_count, 0 as attempts_before, false as had_arrived, null as last_result
  from json_to_recordset(${parameter}::json) as call(
    id uuid, "appId" text, "endpointId" text, "messageId" text, kind teslim.delivery_kind, "eventType" text,
    track teslim.track, "createdAt" float8, payload text, "hookAnswer" jsonb, "finishedAt" float8, ${ENDING_FIELDS})`;

// A message is there already when an action is repeated.
const insertMessagesSql = (given: string): string => `
  insert into teslim.message (app_id, id, kind, event_type, payload, hook_answer, created_at)
  select app_id, message_id, kind, event_type, payload, "hookAnswer", created_at from ${given} on conflict do nothing`;

/** The common table expressions that store the encoded calls in `parameter`, each with its `Ending` and `finishedAt`. */
export const insertEndedCallsSql = (parameter: string): string => `
  given as (${givenSql(parameter)}), messages as (${insertMessagesSql('given')}),
  deliveries as (${insertFinishedSql('given', 'to_timestamp("finishedAt" / 1000)')})`;

// A delivery is there already when a commit is repeated, because its answer was lost.
const INSERT_CALLS = `
  with messages as (${insertMessagesSql(`(${givenSql('$1')}) as given`)}), deliveries as (
    insert into teslim.pending_delivery (app_id, id, endpoint_id, message_id, kind, event_type, origin, track, due_at, created_at)
    select app_id, id, endpoint_id, message_id, kind, event_type, origin, track, created_at, created_at
    from (${givenSql('$3')}) as given
    where ${placeSql('finished_delivery', 'given.app_id', 'given.id', '$2')} is null on conflict do nothing
  )
  select 1 as done`;

export function callRow({
  delivery: { id, messageId, kind, eventType, track, createdAt },
  ...call
}: PlacedCall): object {
  return { ...call, id: packId('dlv', id), messageId, kind, eventType, track, createdAt };
}

/** Stores tests and hook calls as pending, for the rest of the same transaction to finish like any delivery. */
export async function insertCalls(sql: Sql, calls: PlacedCall[]): Promise<void> {
  if (calls.length === 0) return;
  const rows = calls.map(callRow);
  const withoutPayloads = rows.map((row) => ({ ...row, payload: undefined }));
  await sql(INSERT_CALLS, [JSON.stringify(rows), appIdsOf(calls), JSON.stringify(withoutPayloads)]);
}
