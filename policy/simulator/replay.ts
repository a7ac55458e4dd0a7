import type { DeliveryKind, DeliveryStatus } from '../delivery';
import { healthAfterAttempt } from '../health-after';
import { activate, disable } from '../health-commands';
import type { Outcome } from '../outcome';
import { compilePolicy, type Policy, type PolicyDocument, sameRules } from '../schema';
import { type Instant, SECOND_MS } from '../time';
import { noJitter } from './chance';
import type { Answer, Intervention, Receiver, Setting, Timing } from './run';

export const TRACED_COMMANDS = ['activated', 'disabled'] as const;

export type TracedAttempt = {
  at: Instant;
  durationMs: number;
  outcome: Outcome;
  /** Its place in the trace's `deliveries`. Null for a test, a redelivery and the like. */
  delivery: number | null;
  kind: DeliveryKind;
  number: number;
};

/** What one endpoint was owed and how it answered, oldest first. */
export type Trace = {
  until: Instant;
  deliveries: { at: Instant; eventType: string; status: DeliveryStatus; endedAt: Instant | null }[];
  attempts: TracedAttempt[];
  /** What people did to its health. */
  commands: { at: Instant; action: (typeof TRACED_COMMANDS)[number] }[];
  concurrency: number;
  /** Its policy, which has been as it is `since` then, and its application's. */
  inForce?: { name: string; document: PolicyDocument; appDocument: PolicyDocument; since: Instant };
};

type FindAttempt = (id: number, attemptCount: number) => TracedAttempt | undefined;

// A worker starts an attempt, notices its deadline and learns of a result a little after a simulation does.
const LATENESS_MS = SECOND_MS;

// Times are whole milliseconds, so this puts a skip after the answer that caused it.
const JUST_AFTER_MS = 0.5;

function answerLike({ outcome, durationMs }: TracedAttempt, policy: Policy, startsAt: Instant): Answer {
  const timedOut = outcome.kind === 'unreachable' && outcome.cause === 'timeout';
  if (!timedOut && durationMs <= policy.timeoutMs + LATENESS_MS) return { outcome, endsAt: startsAt + durationMs };
  return { outcome: { kind: 'unreachable', cause: 'timeout' }, endsAt: startsAt + policy.timeoutMs };
}

/**
 * An attempt that really happened gets its real answer. Between those, the receiver answers as it last did. That counts
 * the attempts which the worker was about to start, or a batch would be answered as the message before it was.
 */
function recordedReceiver({ attempts }: Trace, policy: Policy, nextAttempt: FindAttempt): Receiver {
  let last = 0;
  return (id, { attemptCount }, now) => {
    const own = nextAttempt(id, attemptCount);
    if (own && Math.abs(own.at - now) <= LATENESS_MS) return answerLike(own, policy, own.at);
    while ((attempts[last + 1]?.at ?? Infinity) <= now + LATENESS_MS) last++;
    const latest = attempts[last];
    return latest ? answerLike(latest, policy, now) : { outcome: { kind: 'answered', status: 200 }, endsAt: now };
  };
}

/** For the deliveries published from `since` on. It brings in jitter, pace, pauses and the worker's own delays. */
function recordedTiming({ deliveries }: Trace, since: Instant, nextAttempt: FindAttempt): Timing {
  return {
    turnAt(id, attemptCount, dueAt) {
      const delivery = deliveries[id];
      if (!delivery || delivery.at < since) return dueAt;
      return nextAttempt(id, attemptCount)?.at ?? (delivery.endedAt ?? Infinity) + JUST_AFTER_MS;
    },
    unaware(id, attemptCount, changedAt, now) {
      const [delivery, attempt] = [deliveries[id], nextAttempt(id, attemptCount)];
      if (!delivery || delivery.at < since) return null;
      const soonAfter = (at: Instant): boolean => at >= changedAt && at <= changedAt + LATENESS_MS;
      if (attempt) return soonAfter(attempt.at) ? 'send' : null;
      const skippedAt = delivery.status === 'skipped' ? (delivery.endedAt ?? Infinity) : Infinity;
      return skippedAt <= now && soonAfter(skippedAt + JUST_AFTER_MS) ? 'skip' : null;
    },
  };
}

/** Activate, a disabling by hand, and the answers to tests, redeliveries and recoveries. */
function interventionsOf({ commands, attempts }: Trace, policy: Policy): Intervention[] {
  const commanded = commands.map(({ at, action }): Intervention => ({
    at,
    step: (health) => (action === 'activated' ? activate(health) : disable(health, 'manual', at)),
  }));
  const answered = attempts
    .filter(({ delivery }) => delivery === null)
    .map(({ at: startedAt, durationMs, kind, outcome }): Intervention => {
      const attempt = { kind, track: 'bypass', outcome, errorDetail: null, probe: false, died: false } as const;
      const at = startedAt + durationMs;
      return { at, step: (health) => healthAfterAttempt(policy, health, attempt, at) };
    });
  return [...commanded, ...answered].sort((a, b) => a.at - b.at);
}

/**
 * Under the rules that really ran, the record also tells when the worker got to each delivery and what people did.
 * Under others it cannot, since both were answers to those rules.
 */
export function settingOfTrace(trace: Trace, policy: Policy): Setting {
  const { deliveries, attempts, inForce, until } = trace;
  const recorded = new Map(attempts.map((attempt) => [`${attempt.delivery} ${attempt.number}`, attempt]));
  const nextAttempt: FindAttempt = (id, attemptCount) => recorded.get(`${id} ${attemptCount + 1}`);
  const setting = {
    traffic: { publishedAt: deliveries.map(({ at }) => at), types: deliveries.map(({ eventType }) => eventType) },
    receiver: recordedReceiver(trace, policy, nextAttempt),
    random: noJitter,
  };
  const ran =
    inForce && inForce.since <= (deliveries.at(-1)?.at ?? 0) && sameRules(policy, compilePolicy(inForce.document));
  if (!ran) return { ...setting, until, concurrency: trace.concurrency };
  return {
    ...setting,
    until: until + JUST_AFTER_MS,
    appPolicy: compilePolicy(inForce.appDocument),
    timing: recordedTiming(trace, inForce.since, nextAttempt),
    interventions: interventionsOf(trace, policy).filter(({ at }) => at >= inForce.since),
  };
}

/** What really happened, to set beside a replay's result. */
export function countsOfTrace(trace: Trace): { deliveries: Record<DeliveryStatus, number>; attempts: number } {
  const deliveries = { succeeded: 0, dead: 0, skipped: 0, dropped: 0, pending: 0 };
  for (const { status } of trace.deliveries) deliveries[status]++;
  return { deliveries, attempts: trace.attempts.filter(({ delivery }) => delivery !== null).length };
}
