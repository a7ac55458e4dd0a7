import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import { appIdsOf } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import type { DueDelivery } from '@/lib/engine/send/attempt';
import { endpointOf, type LockedLane, lockFreeLanes, lockLanes } from '@/lib/engine/state/lock';
import { logChanges } from '@/lib/engine/state/log-changes';
import { type Health, healthState } from '@/policy/health';
import { resultOf } from '@/policy/outcome';
import { afterAttempt, attemptDecides, maxAttempts } from '@/policy/retry';
import type { Instant } from '@/policy/time';
import type { Unsent } from '@/policy/turn';
import type { Entry } from './entry';
import { insertCalls } from './insert-calls';
import { countLateAttempts, type Present, readPresent } from './late-attempts';
import { Ledger } from './ledger';
import { type Move, moveDeliveries, moveLateDeliveries, type NextState } from './move-deliveries';
import { NO_PAST, type Past, readPasts } from './read-pasts';

export type Committed = {
  /** The lanes that were passed over. Nothing of theirs was stored. */
  locked: Set<string>;
  /** Null if the endpoint is gone, the lane lost, or its release refused. */
  healthOf: (entry: Entry) => Health | null;
};

/** The longest that a commit waits for a row while others wait for the commit. */
export const BRIEF_LOCK_WAIT_MS = 50;

type Locking = { skipLocked: boolean; lockWaitMs: number };

type Item = {
  entry: Entry;
  lane: LockedLane;
  /** It comes from a worker that has lost the lane. */
  fenced: boolean;
  move: Move | null;
  /** Its delivery has taken the move's state. */
  moved: boolean;
  /** Its delivery as a late attempt found it. */
  found?: Present;
};

function stateOfUnsent({ dueAt, reason }: DueDelivery, decision: Unsent): NextState {
  if (decision.do === 'hold') return { status: 'pending', track: 'held', dueAt, reason };
  return decision.do === 'skip'
    ? { status: 'skipped', reason: decision.reason }
    : { status: 'dead', reason: 'expired' };
}

export function moveOf(
  ctx: Context,
  { appId, endpointId, policy, health }: LockedLane,
  { attempted, unsent }: Pick<Entry, 'attempted' | 'unsent'>,
): Move | null {
  if (unsent) {
    const { delivery, decision } = unsent;
    return {
      appId,
      endpointId,
      delivery,
      next: stateOfUnsent(delivery, decision),
      policyAttempts: maxAttempts(policy, delivery.kind),
    };
  }
  if (!attempted) return null;
  const { delivery, attempt } = attempted;
  const { outcome } = attempt.exchange;
  const next = afterAttempt(policy, health, delivery, outcome, { now: attempt.endedAt, random: ctx.random });
  return {
    appId,
    endpointId,
    delivery,
    next,
    attempt,
    result: resultOf(outcome),
    policyAttempts: maxAttempts(policy, delivery.kind),
  };
}

const movesOf = (items: Item[]): Move[] => items.flatMap(({ move }) => move ?? []);

/** The usual case: each delivery is still as its lane read it. */
async function moveUnchanged(sql: Sql, items: Item[], { templates }: Ledger, now: Instant): Promise<void> {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const { move, fenced } = item;
    if (!move || firsts.has(move.delivery.id)) continue;
    const succeeded = move.next.status === 'succeeded';
    if (attemptDecides({ status: 'pending', reason: null }, { succeeded, fenced })) firsts.set(move.delivery.id, item);
  }
  const moved = await moveDeliveries(sql, movesOf([...firsts.values()]), templates, now);
  for (const [id, item] of firsts) item.moved = moved.has(id);
}

/** Gives each late attempt the next number, and judges it again by its delivery as that is now. Returns those not yet stored. */
async function judgeLate(ctx: Context, sql: Sql, items: Item[]): Promise<Item[]> {
  const late = items.filter(({ move, moved }) => move?.attempt && !moved);
  const present = await readPresent(sql, movesOf(late));
  for (const item of late) {
    const { attempted } = item.entry;
    const found = attempted && present.get(attempted.delivery.id);
    if (!found || found.attemptIds.includes(attempted.attempt.id)) continue;
    const { attemptCount, attemptsBefore, track } = found;
    const delivery = { ...attempted.delivery, attemptCount, attemptsBefore, track: track ?? attempted.delivery.track };
    item.move = moveOf(ctx, item.lane, { attempted: { ...attempted, delivery } });
    item.found = found;
    const status = item.move?.next.status ?? found.status;
    item.moved = attemptDecides(found, { succeeded: status === 'succeeded', fenced: item.fenced });
    present.set(found.id, { ...found, attemptCount: attemptCount + 1, ...(item.moved && { status, reason: null }) });
  }
  return late.filter(({ found }) => found);
}

function enter(ledger: Ledger, { entry, lane, fenced, move, moved, found }: Item, past: Past, now: Instant): void {
  const stateBefore = healthState(lane.health);
  if (entry.step && !fenced) ledger.addStep(lane, entry.step(lane.policy, lane.health, now));
  if (move && moved) ledger.addMove(lane, move, { past, fenced, found }, now);
  else if (move && found) ledger.addLateAttempt(lane, move, found, past);
  if (entry.release && !fenced && !lane.woken && moved && move?.next.status === 'succeeded')
    ledger.addRelease(lane, entry.release.readFrom);
  // A test or a hook acts from outside the lane, which must hear of a new state, or of a call left for it to probe with.
  if (entry.call && (!move || healthState(lane.health) !== stateBefore))
    ledger.addWake(lane, entry.call.delivery.dueAt);
}

async function write(ctx: Context, sql: Sql, items: Item[], ledger: Ledger): Promise<void> {
  const now = ctx.clock.now();
  await insertCalls(
    sql,
    items.flatMap(({ entry: { call, appId, endpointId } }) => (call ? { ...call, appId, endpointId } : [])),
  );
  await moveUnchanged(sql, items, ledger, now);
  const late = await judgeLate(ctx, sql, items);
  const pasts = await readPasts(sql, movesOf(items), movesOf(late));
  await moveLateDeliveries(sql, movesOf(late.filter(({ moved }) => moved)), now);
  await countLateAttempts(sql, movesOf(late.filter(({ moved }) => !moved)));
  for (const item of items) enter(ledger, item, (item.move && pasts.get(item.move.delivery.id)) ?? NO_PAST, now);
  await ledger.write(sql, appIdsOf(items.map(({ lane }) => lane)), now);
}

/** Stores these entries of one shard, in order and in one transaction. It throws if it has waited `lockWaitMs` for a lock. */
export async function commitEntries(ctx: Context, entries: Entry[], locking: Locking): Promise<Committed> {
  if (entries.length === 0) return { locked: new Set(), healthOf: () => null };
  const endpoints = [...new Map(entries.map((entry) => [entry.endpointId, endpointOf(entry)])).values()];
  const isFenced = ({ workerId }: Entry, lane: LockedLane): boolean => workerId !== null && workerId !== lane.workerId;
  const ledger = new Ledger();

  const { lanes, locked } = await ctx.db.sqlTransaction(async (sql) => {
    const taken = locking.skipLocked
      ? await lockFreeLanes(sql, endpoints)
      : { lanes: await lockLanes(sql, endpoints), locked: new Set<string>() };
    const items = entries.flatMap((entry): Item | [] => {
      const lane = taken.lanes.get(entry.endpointId);
      return lane ? { entry, lane, fenced: isFenced(entry, lane), move: moveOf(ctx, lane, entry), moved: false } : [];
    });
    if (items.length > 0) await write(ctx, sql, items, ledger);
    return taken;
  }, `${BY_KEY}; set local lock_timeout = ${locking.lockWaitMs}`);

  ledger.report(ctx.metrics);
  logChanges(ctx.log, ledger.laneChanges);
  return {
    locked,
    healthOf(entry) {
      const lane = lanes.get(entry.endpointId);
      if (!lane || isFenced(entry, lane) || (entry.release && !ledger.released.has(lane))) return null;
      return lane.health;
    },
  };
}
