import { type Health, healthState } from './health';
import { isOnHold } from './hold';
import type { Outcome } from './outcome';
import type { Pace } from './pace';
import { CYCLE } from './priority';
import { verdictOf } from './retry';
import type { Policy } from './schema';
import { SECOND_MS } from './time';

type Timing = {
  /** What recent answers took, and how many requests were out as theirs started. */
  averageMs: number;
  averageOut: number;
  /** What one takes that waits behind no other. */
  unloadedMs: number;
};

/** What a lane has found out about its receiver. It is stored with the endpoint's health, which each outcome writes anyway. */
export type Capacity = {
  /** How many requests it bears at once. */
  limit: number;
  /** Null until the first success. */
  timing: Timing | null;
  /** How many more answers must come before the limit may grow. */
  holdFor: number;
  /** How many requests have ended, as a place in the cycle of priorities. */
  place: number;
};

/** One request that has ended. */
export type Sample = {
  outcome: Outcome;
  durationMs: number;
  /** How many were out as it started and as it ended, itself included. */
  out: { atStart: number; atEnd: number };
  /** The most that its endpoint's settings allow. */
  ceiling: number;
};

const UNKNOWN: Capacity = { limit: 1, timing: null, holdFor: 0, place: 0 };

// Waiting at the receiver may use this share of the time that its own work leaves before the timeout. The rest is for
// jitter. Against the timeout, and not against the quickest answer, or a busy event loop here would look like a queue there.
const QUEUE_SHARE = 1 / 3;
const NEWEST_WEIGHT = 1 / 8;
// Once answers take more than this many times the unloaded time, the average must agree before the limit grows.
const AS_QUICK = 1.1;
// One lucky answer, such as to a type that the receiver ignores, must not fill its queue. So the limit grows to at most
// twice as many as were out, or four times after an answer quicker than this share of the timeout.
const QUICK_SHARE = 1 / 20;
// For one that is slower than this, a single wait behind another request is a timeout, so it is seldom tried with more.
const SLOW_SHARE = 0.4;
const HOLD_ANSWERS = 30;
// By then, what had timed out in a small receiver's queue has usually run.
const DOWN_AFTER_TIMEOUTS = 4;

export function capacityOf(health: Health): Capacity {
  return health.capacity ?? UNKNOWN;
}

export function withoutLimit(health: Health): Health {
  return { ...health, capacity: { ...capacityOf(health), limit: Infinity } };
}

/** One request at a time to a receiver that hangs could be too few for the breaker's window, and it would never open. */
function leastToJudge({ breaker, timeoutMs }: Policy, { failing, lastError }: Health): number {
  const down = failing && lastError && lastError.at - failing.since >= DOWN_AFTER_TIMEOUTS * timeoutMs;
  return down && breaker?.window
    ? Math.ceil((2 * breaker.window.minAttempts * timeoutMs) / breaker.window.lengthMs)
    : 1;
}

/** How many requests may be out at an endpoint now. */
export function limitOf(policy: Policy, health: Health, pace: Pace): number {
  return Math.min(pace.maxConcurrency, Math.max(capacityOf(health).limit, leastToJudge(policy, health)));
}

function timingAfter({ timing }: Capacity, { durationMs, out }: Sample): Timing {
  if (!timing) return { averageMs: durationMs, averageOut: out.atStart, unloadedMs: durationMs };
  const averageMs = timing.averageMs + (durationMs - timing.averageMs) * NEWEST_WEIGHT;
  const averageOut = timing.averageOut + (out.atStart - timing.averageOut) * NEWEST_WEIGHT;
  // Only a request that had the receiver to itself can show that the work itself has become slower.
  const alone = out.atStart === 1 && out.atEnd === 1;
  return { averageMs, averageOut, unloadedMs: Math.min(averageMs, alone ? durationMs : timing.unloadedMs) };
}

/** If one of n requests took a time t, the receiver gets through n in each t. This many are safe even if all of them queue. */
function borneWithin(allowedMs: number, out: number, tookMs: number): number {
  return (out * allowedMs) / Math.max(1, tookMs);
}

function learn(policy: Policy, before: Capacity, sample: Sample): Capacity {
  const { timeoutMs } = policy;
  const { outcome, durationMs, out, ceiling } = sample;
  const limit = Math.min(before.limit, ceiling);
  if (outcome.kind === 'unreachable' && outcome.cause === 'timeout') {
    const slow = (before.timing?.unloadedMs ?? 0) > timeoutMs * SLOW_SHARE;
    // It may still be in the receiver's queue, so no other takes its place.
    return { ...before, limit: Math.max(1, limit - 1), holdFor: slow && out.atStart > 1 ? HOLD_ANSWERS : 0 };
  }

  // An error page can be quick because no work was done, so it shows nothing unless it is slow.
  const worked = verdictOf(policy, outcome) === 'success';
  const timing = worked ? timingAfter(before, sample) : before.timing;
  const unloadedMs = timing?.unloadedMs ?? 0;
  const allowedMs = unloadedMs + (timeoutMs - unloadedMs) * QUEUE_SHARE;
  if (durationMs > allowedMs) {
    const borne = Math.floor(borneWithin(allowedMs, out.atStart, durationMs));
    return { ...before, timing, limit: Math.min(limit, Math.max(1, limit - 1, borne)) };
  }
  if (!worked || !timing) return before;
  if (before.holdFor > 0) return { ...before, timing, holdFor: before.holdFor - 1 };
  const tookMs = Math.max(durationMs, timing.averageMs);
  const borne = Math.min(
    borneWithin(allowedMs, out.atStart, tookMs),
    timing.averageMs <= unloadedMs * AS_QUICK ? Infinity : borneWithin(allowedMs, timing.averageOut, timing.averageMs),
    (tookMs < timeoutMs * QUICK_SHARE ? 4 : 2) * out.atStart,
  );
  return { ...before, timing, limit: Math.min(ceiling, Math.max(limit, Math.ceil(borne))) };
}

/** What a request of the lane's own teaches it. Tests and hooks stand outside the pace, and teach nothing. */
export function healthAfterSample(policy: Policy, health: Health, sample: Sample): Health {
  const before = capacityOf(health);
  const capacity = { ...learn(policy, before, sample), place: (before.place + 1) % CYCLE };
  return Object.assign({}, health, { capacity });
}

export const HELD_BY = ['receiver', 'maxConcurrency', 'throttleRate', 'ordered'] as const;
export type HeldBy = (typeof HELD_BY)[number];

/** The due deliveries of one line at an ordered endpoint, and how long it is until the first of that line is due. */
export type DueLine = { due: number; waitMs: number };

/** What keeps `due` deliveries of a healthy endpoint waiting, and how long they will take. Null if none waits, or nothing is known. */
export function forecast(
  policy: Policy,
  health: Health,
  pace: Pace,
  due: number,
  lines: DueLine[] = [],
): { heldBy: HeldBy; leftMs: number } | null {
  const [limit, { timing }] = [limitOf(policy, health, pace), capacityOf(health)];
  if (isOnHold(policy)) return null;
  if (!timing || healthState(health) !== 'healthy') return null;
  const spacingMs = SECOND_MS / (pace.throttleRate ?? Infinity);
  const lineMs = lines.reduce((most, line) => Math.max(most, line.waitMs + line.due * timing.averageMs), 0);
  if (lineMs > timing.averageMs && lineMs >= due * Math.max(spacingMs, timing.averageMs / limit))
    return { heldBy: 'ordered', leftMs: Math.round(lineMs) };
  if (pace.throttleRate !== null && spacingMs >= timing.averageMs / limit)
    return due > pace.throttleRate ? { heldBy: 'throttleRate', leftMs: Math.round(due * spacingMs) } : null;
  if (due <= limit) return null;
  const heldBy = limit < pace.maxConcurrency ? 'receiver' : 'maxConcurrency';
  // A receiver's limit moves from one answer to the next, and its average does not.
  const out = heldBy === 'receiver' ? timing.averageOut : limit;
  return { heldBy, leftMs: Math.round((due * timing.averageMs) / out) };
}
