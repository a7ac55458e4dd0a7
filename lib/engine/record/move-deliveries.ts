import type { Sql } from '@/lib/base/db/database';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import type { DeadReason, Delay, SkipReason, Track } from '@/policy/delivery';
import type { Instant } from '@/policy/time';

export type NextState =
  | { status: 'succeeded' }
  | { status: 'dead'; reason: DeadReason }
  | { status: 'skipped'; reason: SkipReason }
  | { status: 'pending'; track: Track; dueAt: Instant; reason: Delay | null };

export type Move = {
  delivery: DueDelivery;
  next: NextState;
  policyAttempts: number;
  attempt?: Attempt;
  result?: string;
};

const MOVE = `
  update teslim.delivery set
    status = next.status, track = next.track, due_at = to_timestamp(next."dueAt" / 1000), reason = next.reason,
    attempt_count = next."attemptCount" + (next.result is not null)::int,
    last_result = coalesce(next.result, last_result),
    policy_attempts = case when next.status <> 'pending' then next.most end,
    finished_at = case when next.status <> 'pending' then $2::timestamptz end
  from json_to_recordset($1::json) as next(
    id text, "attemptCount" int, result text, status teslim.delivery_status, track teslim.track, "dueAt" float8, reason text,
    most int)
  where delivery.id = next.id`;

// The count makes it safe to repeat a commit whose answer was lost.
// Standing alone, `finished_at is null` looks so rare to the planner that on a young table it reads every row first.
const MOVE_IF_UNCHANGED = `${MOVE}
  and next."attemptCount" = case when delivery.finished_at is null then delivery.attempt_count end
  returning delivery.id`;

function encode(moves: Move[]): string {
  return JSON.stringify(
    moves.map(({ delivery: { id, attemptCount }, next, result, policyAttempts: most }) => ({
      id,
      attemptCount,
      result,
      most,
      ...next,
    })),
  );
}

/** Returns the ids of those that were still as their lane had read them. Their lanes must be locked. */
export async function moveDeliveries(sql: Sql, moves: Move[], now: Instant): Promise<Set<string>> {
  if (moves.length === 0) return new Set();
  const moved = await sql<{ id: string }>(MOVE_IF_UNCHANGED, [encode(moves), new Date(now)]);
  return new Set(moved.map(({ id }) => id));
}

/** For moves made from rows that this transaction has read. Of one delivery's, the last holds. */
export async function moveLateDeliveries(sql: Sql, moves: Move[], now: Instant): Promise<void> {
  const last = new Map(moves.map((move) => [move.delivery.id, move]));
  if (last.size > 0) await sql(MOVE, [encode([...last.values()]), new Date(now)]);
}
