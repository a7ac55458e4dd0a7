import type { Sql } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import { type Ending, finishDeliveries } from '@/lib/engine/state/finish-deliveries';
import { isRowSql } from '@/lib/engine/state/ranges';
import type { DeadReason, Delay, SkipReason, Track } from '@/policy/delivery';
import type { Instant } from '@/policy/time';
import { attemptColumns, isPlainSuccess } from './attempt-rows';
import type { Templates } from './request-template';

export type NextState =
  | { status: 'succeeded' }
  | { status: 'dead'; reason: DeadReason }
  | { status: 'skipped'; reason: SkipReason }
  | { status: 'pending'; track: Track; dueAt: Instant; reason: Delay | null };

export type Move = {
  appId: string;
  endpointId: string;
  delivery: DueDelivery;
  next: NextState;
  policyAttempts: number;
  attempt?: Attempt;
  result?: string;
};

const POSTPONE = `
  update teslim.pending_delivery d set
    track = next.track, due_at = to_timestamp(next."dueAt" / 1000), reason = next.reason,
    attempt_count = coalesce(next.number, attempt_count), last_result = coalesce(next.result, last_result)
  from json_to_recordset($1::json) as next(
    "appId" text, id uuid, "ifAttempts" int, number int, result text, track teslim.track, "dueAt" float8, reason text)
  where ${isRowSql('d', 'pending_delivery', 'next."appId"', 'next.id', '$2')}
    and d.attempt_count = coalesce("ifAttempts", d.attempt_count)
  returning d.id`;

const SUCCEED_AFTER_ALL = `
  update teslim.finished_delivery d set
    status = 'succeeded', reason = null, attempt_count = next.number, last_result = next.result,
    policy_attempts = next."policyAttempts", finished_at = $2
  from json_to_recordset($1::json) as next("appId" text, id uuid, number int, result text, "policyAttempts" int)
  where ${isRowSql('d', 'finished_delivery', 'next."appId"', 'next.id', '$3')}`;

export type Row = Omit<Ending, 'status'> & NextState;

export function rowOf({ appId, delivery, next, attempt, result, policyAttempts }: Move): Row {
  return {
    appId,
    id: packId('dlv', delivery.id),
    number: attempt && delivery.attemptCount + 1,
    result,
    policyAttempts,
    ...next,
  } as Row;
}

async function movePending(sql: Sql, rows: Row[], now: Instant): Promise<Set<string>> {
  const waiting = rows.filter(({ status }) => status === 'pending');
  const endings = rows.filter((row): row is Row & Ending => row.status !== 'pending');
  const postponed =
    waiting.length > 0 ? await sql<{ id: string }>(POSTPONE, [JSON.stringify(waiting), appIdsOf(waiting)]) : [];
  return new Set([...postponed.map(({ id }) => spellId('dlv', id)), ...(await finishDeliveries(sql, endings, now))]);
}

/** Returns the ids of those that were still as their lane had read them. Their lanes must be locked. */
export function moveDeliveries(sql: Sql, moves: Move[], templates: Templates, now: Instant): Promise<Set<string>> {
  const rows = moves.map((move) =>
    Object.assign(
      rowOf(move),
      { ifAttempts: move.delivery.attemptCount },
      isPlainSuccess(move) && attemptColumns(move, move.attempt, templates),
    ),
  );
  return movePending(sql, rows, now);
}

/** For moves made from rows that this transaction has read. Of one delivery's, the last holds. */
export async function moveLateDeliveries(sql: Sql, moves: Move[], now: Instant): Promise<void> {
  const last = [...new Map(moves.map((move) => [move.delivery.id, move])).values()];
  const moved = await movePending(sql, last.map(rowOf), now);
  // Only a success moves one that has ended, and only if it was cancelled.
  const cancelled = last
    .filter(({ delivery, next }) => !moved.has(delivery.id) && next.status === 'succeeded')
    .map(rowOf);
  if (cancelled.length > 0)
    await sql(SUCCEED_AFTER_ALL, [JSON.stringify(cancelled), new Date(now), appIdsOf(cancelled)]);
}
