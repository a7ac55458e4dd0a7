import type { DeliveryStatus } from '../delivery';
import type { Outcome } from '../outcome';
import type { Policy } from '../schema';
import { type Instant, SECOND_MS } from '../time';
import { noJitter } from './chance';
import type { Answer, Receiver, Setting } from './run';

export type TracedAttempt = {
  at: Instant;
  durationMs: number;
  outcome: Outcome;
  /** Its place in the trace's `deliveries`. Null for a test, a redelivery and the like, which only show how the receiver was. */
  delivery: number | null;
  number: number;
};

/** What one endpoint was owed and how it answered, oldest first. */
export type Trace = {
  until: Instant;
  deliveries: { at: Instant; eventType: string; status: DeliveryStatus }[];
  attempts: TracedAttempt[];
};

// A worker starts an attempt, and notices its deadline, a little after the instant at which a simulation does.
const LATENESS_MS = SECOND_MS;

function answerLike({ outcome, durationMs }: TracedAttempt, policy: Policy, startsAt: Instant): Answer {
  const timedOut = outcome.kind === 'unreachable' && outcome.cause === 'timeout';
  if (!timedOut && durationMs <= policy.timeoutMs + LATENESS_MS) return { outcome, endsAt: startsAt + durationMs };
  return { outcome: { kind: 'unreachable', cause: 'timeout' }, endsAt: startsAt + policy.timeoutMs };
}

/** An attempt that really happened gets its real answer. Between those, the receiver answers as it last did. */
function recordedReceiver({ attempts }: Trace, policy: Policy): Receiver {
  const recorded = new Map(attempts.map((attempt) => [`${attempt.delivery} ${attempt.number}`, attempt]));
  let last = 0;
  return (id, { attemptCount }, now) => {
    const own = recorded.get(`${id} ${attemptCount + 1}`);
    if (own && Math.abs(own.at - now) <= LATENESS_MS) return answerLike(own, policy, own.at);
    while ((attempts[last + 1]?.at ?? Infinity) <= now) last++;
    const latest = attempts[last];
    return latest ? answerLike(latest, policy, now) : { outcome: { kind: 'answered', status: 200 }, endsAt: now };
  };
}

export function settingOfTrace(trace: Trace, policy: Policy): Setting {
  return {
    traffic: {
      publishedAt: trace.deliveries.map(({ at }) => at),
      types: trace.deliveries.map(({ eventType }) => eventType),
    },
    receiver: recordedReceiver(trace, policy),
    random: noJitter,
    until: trace.until,
  };
}

/** What really happened, to set beside a replay's result. */
export function countsOfTrace(trace: Trace): { deliveries: Record<DeliveryStatus, number>; attempts: number } {
  const deliveries = { succeeded: 0, dead: 0, skipped: 0, dropped: 0, pending: 0 };
  for (const { status } of trace.deliveries) deliveries[status]++;
  return { deliveries, attempts: trace.attempts.filter(({ delivery }) => delivery !== null).length };
}
