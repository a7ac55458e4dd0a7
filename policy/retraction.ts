import type { Cause } from './outcome';
import type { Policy } from './schema';
import { type Instant, SECOND_MS } from './time';

/**
 * - `matching`: finds its messages, marks them and cancels their deliveries. After this, none of them is sent.
 * - `settling`: waits for the requests that were out, to list who has got one.
 * - `responses`: erases its text from tests, hook calls and the responses to other messages.
 * - `answers`: erases its text from the answers that are kept for an Idempotency-Key.
 */
export const RETRACTION_STAGES = ['matching', 'settling', 'responses', 'answers', 'finished', 'failed'] as const;
export type RetractionStage = (typeof RETRACTION_STAGES)[number];

export const RUNNING_STAGES = ['matching', 'settling', 'responses', 'answers'] as const;
export const RETRACTION_STATUSES = ['running', 'finished', 'failed'] as const;

export function statusOf(stage: RetractionStage): (typeof RETRACTION_STATUSES)[number] {
  return stage === 'finished' || stage === 'failed' ? stage : 'running';
}

/** A receiver that answered with a failure has read the message, and one that gave no answer may have. */
export const RECEIPT_OUTCOMES = ['accepted', 'failed', 'unanswered'] as const;

/** With any other cause, no connection was made, and the message never left. */
export const UNANSWERED_CAUSES: Cause[] = ['timeout', 'reset', 'protocol'];

type Scope = { eventTypes: string[]; tag: string | null; since: Date | null; byText: boolean };

/** An application or an `until` alone would take back nearly everything. */
export function hasFilter({ eventTypes, tag, since, byText }: Scope): boolean {
  return eventTypes.length > 0 || tag !== null || since !== null || byText;
}

/** One without a filter is Svix's erasure of all an application's contents. */
export function stageAfter(
  stage: RetractionStage,
  retraction: Scope & { erase: boolean; dryRun: boolean },
): RetractionStage {
  const erases = retraction.erase && !retraction.dryRun;
  if (stage === 'matching') return 'settling';
  if (stage === 'settling' && erases && (retraction.byText || !hasFilter(retraction))) return 'responses';
  return stage === 'responses' && retraction.byText ? 'answers' : 'finished';
}

// For a request to start once its lane has read it, and for its outcome to be committed.
const AROUND_A_REQUEST_MS = 10 * SECOND_MS;

/** When the requests that are out now will have been recorded, at a lane that is too busy ever to be let go. */
export function settlesAt(policy: Policy, now: Instant): Instant {
  return now + policy.timeoutMs + AROUND_A_REQUEST_MS;
}
