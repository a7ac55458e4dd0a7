import type { BreakerRule } from './schema';
import type { Instant } from './time';

const WINDOW_BUCKETS = 15;

/** Recent attempts, oldest first, as `[start of the bucket, attempts, failures]`. */
export type AttemptWindow = [Instant, number, number][];

export type BreakerCause = 'consecutive-dead' | 'failure-rate';

type Opening = {
  since: Instant;
  cause: BreakerCause;
  cooldownMs: number;
  /** When the cooldown ends or, while half-open, when the probe set out. */
  probeAt: Instant;
  failedProbes: number;
};

export type Breaker = { state: 'closed'; window: AttemptWindow } | ({ state: 'open' | 'half-open' } & Opening);

export type OpenBreaker = Exclude<Breaker, { state: 'closed' }>;

export const CLOSED: Breaker = { state: 'closed', window: [] };

export function countInWindow(
  rule: BreakerRule | null,
  window: AttemptWindow,
  failed: boolean,
  now: Instant,
): AttemptWindow {
  if (!rule?.window) return [];
  const bucketMs = Math.floor(rule.window.lengthMs / WINDOW_BUCKETS);
  const start = now - (now % bucketMs);
  const kept = window.filter(([bucket]) => bucket > start - WINDOW_BUCKETS * bucketMs);
  // Workers' clocks differ a little, so the newest bucket may lie ahead of this one's.
  const [bucket, attempts, failures] =
    (kept.at(-1)?.[0] ?? -Infinity) >= start ? (kept.pop() ?? [start, 0, 0]) : [start, 0, 0];
  return [...kept, [bucket, attempts + 1, failures + Number(failed)]];
}

/** Why a closed breaker opens after a failed attempt, or null if it stays closed. */
export function causeToOpen(rule: BreakerRule, window: AttemptWindow, consecutiveDead: number): BreakerCause | null {
  if (consecutiveDead >= (rule.consecutiveDead ?? Infinity)) return 'consecutive-dead';
  if (!rule.window) return null;
  const attempts = window.reduce((sum, bucket) => sum + bucket[1], 0);
  const failures = window.reduce((sum, bucket) => sum + bucket[2], 0);
  return attempts >= rule.window.minAttempts && failures / attempts >= rule.window.failureRate ? 'failure-rate' : null;
}

export function opened(rule: BreakerRule, cause: BreakerCause, now: Instant): OpenBreaker {
  const { cooldownMs } = rule;
  return { state: 'open', since: now, cause, cooldownMs, probeAt: now + cooldownMs, failedProbes: 0 };
}

export function afterFailedProbe(rule: BreakerRule, breaker: OpenBreaker, now: Instant): OpenBreaker {
  const cooldownMs = Math.min(breaker.cooldownMs * 2, rule.maxCooldownMs);
  return { ...breaker, state: 'open', cooldownMs, probeAt: now + cooldownMs, failedProbes: breaker.failedProbes + 1 };
}

/**
 * Which of the due deliveries with the fewest attempts is the next probe.
 * Taking the two ends in turn keeps messages that the receiver chokes on from using up every probe.
 */
export function probeEnd(breaker: OpenBreaker): 'oldest' | 'newest' {
  return breaker.failedProbes % 2 === 0 ? 'oldest' : 'newest';
}
