import type { Sql } from '@/lib/base/db/database';
import type { Instant } from '@/policy/time';
import type { Call } from './entry';
import type { Move } from './move-deliveries';

export type PlacedCall = Call & { appId: string; endpointId: string };

/**
 * The common table expressions that store the encoded calls in `parameter`.
 * A message is there already when an action is repeated, and a delivery when a commit is, because its answer was lost.
 */
export function insertCallsSql(parameter: string): string {
  return `
    given as (
      select *, to_timestamp("createdAt" / 1000) as at from json_to_recordset(${parameter}::json) as call(
        id text, "appId" text, "endpointId" text, "messageId" text, kind teslim.delivery_kind, "eventType" text,
        track teslim.track, "createdAt" float8, "dueAt" float8, payload text, "hookAnswer" jsonb,
        status teslim.delivery_status, reason text, "attemptCount" int, result text, most int, "finishedAt" float8)
    ), messages as (
      insert into teslim.message (app_id, id, kind, event_type, payload, hook_answer, created_at)
      select "appId", "messageId", kind, "eventType", payload, "hookAnswer", at from given on conflict do nothing
    ), deliveries as (
      insert into teslim.delivery (id, app_id, endpoint_id, message_id, kind, event_type, origin, status, track, due_at,
        created_at, reason, attempt_count, last_result, policy_attempts, finished_at)
      select id, "appId", "endpointId", "messageId", kind, "eventType", 'publish', status, track, to_timestamp("dueAt" / 1000),
        at, reason, "attemptCount", result, most, to_timestamp("finishedAt" / 1000)
      from given on conflict do nothing
    )`;
}

const INSERT_CALLS = `with ${insertCallsSql('$1')} select`;

function pendingRow({ delivery, ...call }: PlacedCall): object {
  return { ...delivery, ...call, status: 'pending' };
}

/** A call as its one attempt has ended it. */
export function encodeEndedCall(call: PlacedCall, { next, result, policyAttempts: most }: Move, now: Instant): string {
  const ended = { ...next, track: null, dueAt: null, attemptCount: 1, result, most, finishedAt: now };
  return JSON.stringify([{ ...pendingRow(call), ...ended }]);
}

/** Stores tests and hook calls as pending, for the rest of the same transaction to finish like any delivery. */
export async function insertCalls(sql: Sql, calls: PlacedCall[]): Promise<void> {
  if (calls.length > 0) await sql(INSERT_CALLS, [JSON.stringify(calls.map(pendingRow))]);
}
