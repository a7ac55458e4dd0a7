import type { Context } from '@/lib/context';
import { type HookReading, type HookRule, MAX_HOOK_ANSWER_BYTES, readHookAnswer } from '@/policy/hook-answer';
import { verdictOf } from '@/policy/retry';
import type { Policy } from '@/policy/schema';
import { SECOND_MS } from '@/policy/time';
import type { Attempt, DueDelivery } from './attempt';
import type { Target } from './build-request';
import { makeAttempt } from './make-attempt';
import { bodyText } from './response-body';

export type TimedHook = HookRule & { timeoutMs: number };

// A timer can ring a little before the clock says that its time is up.
const TIMER_SLACK_MS = 10;

/** One request of a hook. Without a `reading`, it failed; an answer that cannot be read is a failure too. */
export async function attemptHook(
  ctx: Context,
  { hook, policy, target }: { hook: TimedHook; policy: Policy; target: Target },
  delivery: DueDelivery,
  payload: string,
  signal?: AbortSignal,
): Promise<{ attempt: Attempt; reading?: HookReading }> {
  const options = {
    timeoutMs: hook.timeoutMs,
    maxBodyBytes: MAX_HOOK_ANSWER_BYTES,
    atMostOnce: hook.kind === 'action',
    signal,
  };
  const attempt = await makeAttempt(ctx, target, delivery, { payload, publishedAt: delivery.createdAt }, options);
  const { outcome, responseHeaders, responseHead, responseCut, durationMs } = attempt.exchange;
  if (outcome.kind !== 'answered' || verdictOf(policy, outcome) !== 'success') return { attempt };

  if (responseCut && durationMs >= hook.timeoutMs - TIMER_SLACK_MS) {
    const errorDetail = `The status ${outcome.status} came, but its body did not end within ${hook.timeoutMs / SECOND_MS} s`;
    const timedOut = { kind: 'unreachable', cause: 'timeout' } as const;
    return { attempt: { ...attempt, exchange: { ...attempt.exchange, outcome: timedOut, errorDetail } } };
  }
  const reading = responseCut
    ? { unreadable: `The answer broke off, or went on past ${MAX_HOOK_ANSWER_BYTES / 1024} KB.` }
    : readHookAnswer(hook, responseHead ? bodyText(responseHead, responseHeaders?.['content-type'], false) : '');
  if ('decision' in reading) return { attempt, reading };
  const exchange = { ...attempt.exchange, outcome: { ...outcome, unreadable: true }, errorDetail: reading.unreadable };
  return { attempt: { ...attempt, exchange } };
}
