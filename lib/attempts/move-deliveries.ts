import type { Sql } from '@/lib/db/database';
import type { DeadReason, Delay, SkipReason, Track } from '@/policy/delivery';
import type { Instant } from '@/policy/time';
import type { Attempt, Subject } from './entry';

export type NextState =
  | { status: 'succeeded' }
  | { status: 'dead'; reason: DeadReason }
  | { status: 'skipped'; reason: SkipReason }
  | { status: 'pending'; track: Track; dueAt: Instant; reason: Delay | null };

export type Move = { delivery: Subject; next: NextState; policyAttempts: number; attempt?: Attempt; result?: string };

// A final state never changes. The count makes it safe to repeat a commit whose answer was lost.
// Standing alone, `finished_at is null` looks so rare to the planner that on a young table it reads every row first.
const MOVE_IF_UNCHANGED = `
  update teslim.delivery set
    status = next.status, track = next.track, due_at = to_timestamp(next."dueAt" / 1000), reason = next.reason,
    attempt_count = next."attemptCount" + (next.result is not null)::int,
    last_result = coalesce(next.result, last_result),
    policy_attempts = case when next.status <> 'pending' then next.most end,
    finished_at = case when next.status <> 'pending' then $2::timestamptz end
  from json_to_recordset($1::json) as next(
    id text, "attemptCount" int, result text, status teslim.delivery_status, track teslim.track, "dueAt" float8, reason text,
    most int)
  where delivery.id = next.id and next."attemptCount" = case when delivery.finished_at is null then delivery.attempt_count end
  returning delivery.id`;

/** Returns the ids of those that were still as their lane had read them. Their lanes must be locked. */
export async function moveDeliveries(sql: Sql, moves: Move[], now: Instant): Promise<Set<string>> {
  if (moves.length === 0) return new Set();
  const rows = moves.map(({ delivery: { id, attemptCount }, next, result, policyAttempts: most }) => ({
    id,
    attemptCount,
    result,
    most,
    ...next,
  }));
  const moved = await sql<{ id: string }>(MOVE_IF_UNCHANGED, [JSON.stringify(rows), new Date(now)]);
  return new Set(moved.map(({ id }) => id));
}

// The delivery was cancelled while the request was out, or another worker took the lane. The request still happened.
const ADMIT_LATE_ATTEMPTS = `
  with late as (
    select delivery.id, late.result, message.payload is null as erased
    from json_to_recordset($1::json) as late(id text, "attemptId" text, result text)
    join teslim.delivery on delivery.id = late.id
    join teslim.message on message.app_id = delivery.app_id and message.id = delivery.message_id
    where not exists (select from teslim.attempt where delivery_id = late.id and id = late."attemptId")
  ), counted as (
    update teslim.delivery set attempt_count = attempt_count + 1, last_result = late.result
    from late where delivery.id = late.id and delivery.reason = 'cancelled'
  )
  select id, erased from late`;

/** Of attempts that moved no delivery, those that are yet to be recorded, and whether their message has been erased. */
export async function admitLateAttempts(sql: Sql, moves: Move[]): Promise<Map<string, { erased: boolean }>> {
  if (moves.length === 0) return new Map();
  const rows = moves.map(({ delivery, attempt, result }) => ({ id: delivery.id, attemptId: attempt?.id, result }));
  const late = await sql<{ id: string; erased: boolean }>(ADMIT_LATE_ATTEMPTS, [JSON.stringify(rows)]);
  return new Map(late.map((row) => [row.id, row]));
}
