import { setTimeout as sleep } from 'node:timers/promises';
import { isPassingFault } from '@/lib/base/db/faults';
import { ShardCommit } from '@/lib/base/db/shard-commit';
import { inShard } from '@/lib/base/db/shards';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import type { Entry } from '@/lib/engine/record/entry';
import { record } from '@/lib/engine/record/record';
import type { Attempt } from '@/lib/engine/send/attempt';
import { attemptHook } from '@/lib/engine/send/attempt-hook';
import type { Target } from '@/lib/engine/send/build-request';
import { makeAttempt } from '@/lib/engine/send/make-attempt';
import { ProxyFault } from '@/lib/engine/send/proxy';
import { ScriptsBusy } from '@/lib/engine/send/scripts/shape-by-script';
import { healthAfterSample } from '@/policy/concurrency';
import { type Health, isActive } from '@/policy/health';
import { unchanged } from '@/policy/health-commands';
import { verdictOf } from '@/policy/retry';
import type { Policy } from '@/policy/schema';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import type { Budget } from './budget';
import type { Heartbeat } from './heartbeat';
import type { HeldLane } from './held-lane';
import type { LaneEvent, Settlement } from './lane-state';
import type { ReadDelivery } from './read-lanes';
import type { ShardRounds } from './shard-rounds';

export const RETRY_DATABASE_MS = 250;
const UNSENT_PAUSE_MS = SECOND_MS;
// What the database refuses, it goes on refusing until somebody mends it.
const UNRECORDED_PAUSE_MS = MINUTE_MS;

export type LaneDependencies = {
  ctx: Context;
  budget: Budget;
  heartbeat: Heartbeat;
  rounds: ShardRounds;
  /** Aborts the requests that are out, as a fault of our own. */
  abortRequests: AbortSignal;
  /** Stops waiting for a database that is down. */
  abortCommits: AbortSignal;
  dispatch(lane: HeldLane, event: LaneEvent): void;
  /** Starts a round, if one has become possible. */
  proceed(): void;
};

/** What the deliveries of one turn share. */
export type Sending = { policy: Policy; target: Target; unproven: boolean; probe: boolean; ceiling: number };

/** Commits an entry. While the database is away it tries again, so that nothing has to be sent again. */
export async function recordUntilStored(
  { ctx, abortCommits, dispatch }: LaneDependencies,
  lane: HeldLane,
  { attempted, unsent, step, release }: Pick<Entry, 'attempted' | 'unsent' | 'step' | 'release'>,
  workerId = lane.workerId,
): Promise<Health | null> {
  const entry = { appId: lane.appId, endpointId: lane.endpointId, workerId, attempted, unsent, step, release };
  for (;;) {
    try {
      const health = await record(ctx, entry);
      if (!health && !attempted) dispatch(lane, { type: 'lost' });
      return health;
    } catch (error) {
      if (!isPassingFault(error) || abortCommits.aborted) throw error;
      await sleep(RETRY_DATABASE_MS);
    }
  }
}

export function setAside(
  { ctx, abortRequests }: LaneDependencies,
  lane: HeldLane,
  delivery: ReadDelivery,
  err: unknown,
  pauseMs = UNRECORDED_PAUSE_MS,
): void {
  lane.setAside.set(delivery.id, ctx.clock.now() + pauseMs);
  if (err instanceof ScriptsBusy) return;
  if (!abortRequests.aborted) ctx.metrics.faults.inc({ work: 'delivery' });
  // The operator is told of the proxy once, and not for each delivery.
  if (abortRequests.aborted || err instanceof ProxyFault) return;
  ctx.log.error({ err, deliveryId: delivery.id }, 'Set a delivery aside after a fault that was not its receiver’s');
}

type Wanted = { appId: string; messageId: string; bytes: number };

const GROUP_BYTES = 2 * 1024 * 1024;

const READ_PAYLOADS = `
  select (select payload from teslim.message where app_id = wanted.app_id and id = wanted.id and ${inShard('$1')}) as payload
  from unnest($1::text[], $2::text[]) with ordinality as wanted(app_id, id, place) order by place`;

async function readPayloads(ctx: Context, wanted: Wanted[]): Promise<(string | null)[]> {
  const values = [wanted.map(({ appId }) => appId), wanted.map(({ messageId }) => messageId)];
  return (await ctx.db.sql<{ payload: string | null }>(READ_PAYLOADS, values)).map(({ payload }) => payload);
}

// One query at a time to a node, or a backlog of large payloads would take every connection from the recorder and the API.
const readerOf = perContext(
  (ctx) =>
    new ShardCommit(
      ctx.db,
      (wanted: Wanted[]) => readPayloads(ctx, wanted),
      GROUP_BYTES,
      ({ bytes }) => bytes,
    ),
);

/** Null once it has been erased. */
function readPayload(ctx: Context, wanted: Wanted): Promise<string | null> {
  return readerOf(ctx).add(wanted.appId, wanted);
}

/** Null if this worker could not be sure that the lane was still its own, and so sent nothing. */
async function request(
  dependencies: LaneDependencies,
  lane: HeldLane,
  delivery: ReadDelivery,
  { policy, target, unproven }: Sending,
): Promise<Attempt | null> {
  const { ctx, budget, heartbeat, rounds, abortRequests: signal } = dependencies;
  const { appId, workerId } = lane;
  const countAtReceiver = (sign: 1 | -1): void => {
    lane.atReceiver += sign;
    budget.countAtReceiver(appId, sign);
  };
  let started = false;
  if (unproven) budget.countUnproven(appId, 1, delivery.bytes);
  try {
    const payload = delivery.payload ?? (await readPayload(ctx, { ...delivery, appId }));
    if (payload === null) throw new Error('Its content was erased just before it was sent.');
    // Its record does not need it, and may have to wait.
    delivery.payload = null;
    const hookName = { appId, name: delivery.eventType };
    const hook = delivery.kind === 'hook' && (await ctx.db.prisma.hook.findUnique({ where: { appId_name: hookName } }));
    await rounds.startsOf(lane).pass();
    if (!heartbeat.holds(workerId)) return await heartbeat.untilTrusted(signal).then(() => null);
    started = true;
    countAtReceiver(1);
    dependencies.proceed();
    if (hook) return (await attemptHook(ctx, { hook, policy, target }, delivery, payload, signal)).attempt;
    const content = { payload, publishedAt: delivery.publishedAt };
    const span = ctx.tracing?.startAttempt(lane, target, delivery);
    const attempting = makeAttempt(ctx, target, delivery, content, { timeoutMs: policy.timeoutMs, signal, appId });
    span?.endWith(attempting);
    return await attempting;
  } finally {
    if (started) countAtReceiver(-1);
    if (unproven) budget.countUnproven(appId, -1, delivery.bytes);
  }
}

function settlementOf({ policy, probe }: Sending, attempt: Attempt, health: Health | null): Settlement {
  if (!health) return 'fenced';
  const flowing = isActive(health) && health.breaker.state === 'closed' && health.heldUntil <= attempt.endedAt;
  if (probe || !flowing) return 'stopped';
  return verdictOf(policy, attempt.exchange.outcome) === 'success' ? 'succeeded' : 'failed';
}

/**
 * Spares a lane a commit of its own to let go. A live one is left out, since its next message would wait for the recorder,
 * and so is one with a rate, which has its latest sends to leave behind.
 */
function releaseWith(
  { dispatch }: LaneDependencies,
  lane: HeldLane,
  { policy, probe }: Sending,
  { exchange }: Attempt,
): Entry['release'] {
  if (lane.wasLive || lane.recentSends?.length || probe || verdictOf(policy, exchange.outcome) !== 'success') return;
  dispatch(lane, { type: 'accepted' });
  if (lane.state.is !== 'releasing') return;
  lane.recentSends = null;
  return { readFrom: Math.min(lane.readFrom, exchange.at) };
}

/** Takes one delivery from its lane to the receiver, and its outcome to the recorder. */
export async function sendDelivery(
  dependencies: LaneDependencies,
  lane: HeldLane,
  delivery: ReadDelivery,
  sending: Sending,
): Promise<void> {
  const { budget, dispatch } = dependencies;
  const { appId, workerId } = lane;
  const { track, dueAt, place } = delivery;
  lane.inFlight.set(delivery.id, { track, probe: sending.probe, dueAt, key: place?.key ?? null });
  const atStart = lane.inFlight.size;
  budget.count(appId, 1, delivery.bytes);
  dispatch(lane, { type: 'sent' });

  let attempt: Attempt | null = null;
  let settlement: Settlement = 'fenced';
  try {
    attempt = lane.unrecorded.get(delivery.id) ?? (await request(dependencies, lane, delivery, sending));
    lane.unrecorded.delete(delivery.id);
    if (attempt) {
      attempt.probe = sending.probe;
      const { outcome, durationMs } = attempt.exchange;
      const sample = { outcome, durationMs, out: { atStart, atEnd: lane.inFlight.size }, ceiling: sending.ceiling };
      const step: Entry['step'] = (policy, health) => unchanged(healthAfterSample(policy, health, sample));
      const happened = {
        attempted: { delivery, attempt },
        step,
        release: releaseWith(dependencies, lane, sending, attempt),
      };
      const health = await recordUntilStored(dependencies, lane, happened, workerId);
      settlement = settlementOf(sending, attempt, health);
    }
  } catch (error) {
    settlement = 'failed';
    if (attempt) lane.unrecorded.set(delivery.id, attempt);
    setAside(dependencies, lane, delivery, error, attempt ? UNRECORDED_PAUSE_MS : UNSENT_PAUSE_MS);
  }
  budget.count(appId, -1, delivery.bytes);
  lane.inFlight.delete(delivery.id);
  dispatch(lane, { type: 'settled', as: settlement });
}
