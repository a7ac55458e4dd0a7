import type { HookAnswer } from '@/lib/engine/record/entry';
import { NOT_CALLED_REASONS, type NotCalled } from '@/policy/hook-answer';
import type { Delivery } from './read-rows';

export type HookCall = Pick<HookAnswer, 'decision' | 'source'> & {
  notCalled: NotCalled | null;
  probe: boolean;
  timeoutMs: number | null;
};

/** A call that `failMode` answered at once has a request only if it was then sent as a probe. */
export function describeCall(
  { decision, source, timeoutMs, notCalled: stored }: HookAnswer,
  { status, reason, attemptCount }: Pick<Delivery, 'status' | 'reason' | 'attemptCount'>,
): HookCall {
  // Where the reason was not kept, a skip tells it, and so does a success that the caller never heard of.
  const evident = status === 'succeeded' ? 'open' : NOT_CALLED_REASONS.find((each) => each === reason);
  const notCalled = source === 'receiver' ? null : (stored ?? evident ?? null);
  const probe = notCalled !== null && (status === 'pending' || attemptCount > 0);
  return { decision, source, notCalled, probe, timeoutMs: timeoutMs ?? null };
}
