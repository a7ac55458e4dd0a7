import type { Context } from '@/lib/context';
import type { Sql } from '@/lib/db/database';
import { GroupCommit } from '@/lib/db/group-commit';
import { BY_KEY } from '@/lib/db/planning';
import { type LockedLane, lockLanes } from '@/lib/lanes/lock';
import { perContext } from '@/lib/per-context';
import { type Health, healthState } from '@/policy/health';
import { healthAfterAttempt, healthAfterDeaths } from '@/policy/health-after';
import { resultOf } from '@/policy/outcome';
import { afterAttempt, maxAttempts } from '@/policy/retry';
import { type Instant, SECOND_MS } from '@/policy/time';
import type { Unsent } from '@/policy/turn';
import type { Entry, Subject } from './entry';
import { insertCalls } from './insert-calls';
import { Ledger } from './ledger';
import { admitLateAttempts, type Move, moveDeliveries, type NextState } from './move-deliveries';
import { NO_PAST, type Past, readPasts } from './read-pasts';

// Past this many rows a commit gains no speed, and only makes the next one wait.
const GROUP_ROWS = 500;

/** An entry with its locked lane. One that is `fenced` comes from a worker that has lost the lane. */
type Item = { entry: Entry; lane: LockedLane; fenced: boolean; move: Move | null };

function stateOfUnsent({ dueAt, reason }: Subject, decision: Unsent): NextState {
  if (decision.do === 'hold') return { status: 'pending', track: 'held', dueAt, reason };
  return decision.do === 'skip'
    ? { status: 'skipped', reason: decision.reason }
    : { status: 'dead', reason: 'expired' };
}

function moveOf(ctx: Context, { policy, health }: LockedLane, { attempted, unsent }: Entry): Move | null {
  if (unsent) {
    const { delivery, decision } = unsent;
    return { delivery, next: stateOfUnsent(delivery, decision), policyAttempts: maxAttempts(policy, delivery.kind) };
  }
  if (!attempted) return null;
  const { delivery, attempt } = attempted;
  const { outcome } = attempt.exchange;
  const next = afterAttempt(policy, health, delivery, outcome, { now: attempt.endedAt, random: ctx.random });
  return { delivery, next, attempt, result: resultOf(outcome), policyAttempts: maxAttempts(policy, delivery.kind) };
}

function enterMove(
  ledger: Ledger,
  { lane, fenced }: Pick<Item, 'lane' | 'fenced'>,
  move: Move,
  past: Past,
  now: Instant,
): void {
  const { delivery, attempt, next } = move;
  const died = next.status === 'dead';
  ledger.addEnding(lane, move, past, now);
  if (!attempt) return ledger.addStep(lane, healthAfterDeaths(lane.policy, lane.health, Number(died), now));
  const { outcome, errorDetail } = attempt.exchange;
  const { kind, track } = delivery;
  const oldUrl = attempt.shownUrl !== lane.url;
  const counted = { kind, track, outcome, errorDetail, probe: attempt.probe, died, oldUrl };
  ledger.addAttempt(lane, delivery, attempt, { erased: false });
  if (!fenced) ledger.addStep(lane, healthAfterAttempt(lane.policy, lane.health, counted, attempt.endedAt));
}

async function commit(ctx: Context, sql: Sql, entries: Entry[], ledger: Ledger): Promise<(Health | null)[]> {
  const lanes = await lockLanes(sql, [...new Set(entries.map(({ endpointId }) => endpointId))]);
  const now = ctx.clock.now();
  const items = entries.flatMap((entry): Item[] => {
    const lane = lanes.get(entry.endpointId);
    if (!lane) return [];
    const fenced = entry.workerId !== null && entry.workerId !== lane.workerId;
    return [{ entry, lane, fenced, move: moveOf(ctx, lane, entry) }];
  });

  await insertCalls(
    sql,
    items.flatMap(({ entry: { call }, lane: { appId, endpointId } }) => (call ? { ...call, appId, endpointId } : [])),
  );
  const moved = await moveDeliveries(
    sql,
    // A success is a fact whoever holds the lane now, and to throw it away would be to send it again.
    items.flatMap(({ fenced, move }) => (move && (!fenced || move.next.status === 'succeeded') ? move : [])),
    now,
  );
  const unmoved = items.flatMap(({ move }) => (move?.attempt && !moved.has(move.delivery.id) ? move : []));
  const late = await admitLateAttempts(sql, unmoved);
  const pasts = await readPasts(
    sql,
    items.flatMap(({ move }) => move ?? []),
  );

  for (const { entry, lane, fenced, move } of items) {
    const stateBefore = healthState(lane.health);
    if (entry.step && !fenced) ledger.addStep(lane, entry.step(lane.policy, lane.health, now));
    if (move) {
      const lateness = late.get(move.delivery.id);
      const past = pasts.get(move.delivery.id) ?? NO_PAST;
      if (moved.has(move.delivery.id)) enterMove(ledger, { lane, fenced }, move, past, now);
      else if (move.attempt && lateness) ledger.addAttempt(lane, move.delivery, move.attempt, lateness);
    }
    // A test or a hook acts from outside the lane, which must hear of a new state, or of a call left for it to probe with.
    if (entry.call && (!move || healthState(lane.health) !== stateBefore)) ledger.addWake(lane);
  }
  await ledger.write(sql, now);

  return entries.map(({ endpointId, workerId }) => {
    const lane = lanes.get(endpointId);
    return lane && (workerId === null || workerId === lane.workerId) ? lane.health : null;
  });
}

const recorderOf = perContext(
  (ctx) =>
    new GroupCommit(async (entries: Entry[]) => {
      const ledger = new Ledger();
      const results = await ctx.db.sqlTransaction((sql) => commit(ctx, sql, entries, ledger), BY_KEY);
      for (const { outcome, durationMs } of ledger.attempts) {
        ctx.metrics.attempts.inc({ outcome });
        ctx.metrics.attemptSeconds.observe(durationMs / SECOND_MS);
      }
      return results;
    }, GROUP_ROWS),
);

/**
 * Commits an entry with all that it sets off, together with the other entries of this process.
 * It returns the endpoint's health afterwards, or null if the endpoint is gone or the lane lost. Repeating an entry is safe.
 */
export function record(ctx: Context, entry: Entry): Promise<Health | null> {
  return recorderOf(ctx).add(entry);
}
