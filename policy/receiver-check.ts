import type { Cause, Outcome } from './outcome';
import { verdictOf } from './retry';
import type { Policy } from './schema';
import { HOUR_MS, SECOND_MS } from './time';

export const CHECK_NAMES = [
  'accepts-exact-bytes',
  'refuses-bad-signature',
  'refuses-old-timestamp',
  'accepts-duplicate',
  'answers-in-time',
] as const;

/** Why a check failed. Each has its advice in `text/receiver`. */
export const FINDINGS = [
  'no-answer',
  'refuses-genuine',
  'not-accepted',
  'not-tried',
  'stopped-accepting',
  'unproven',
  'rewrites-body',
  'skips-signature',
  'ignores-timestamp',
  'timestamp-unsigned',
  'unclear-refusal',
  'refuses-duplicate',
  'works-first',
  'timed-out',
] as const;
export type Finding = (typeof FINDINGS)[number];

/**
 * A check's requests, in order. Each differs from `plain` in one way, so that its answer has one explanation. `last`
 * differs in none: a refusal proves something only at a receiver that still takes a genuine message afterwards.
 */
export const TRIALS = ['plain', 'unusual', 'duplicate', 'forged', 'old', 'last'] as const;
export type Trial = (typeof TRIALS)[number];

/** Far past the five minutes that verifiers allow, so that no clock's error hides it. */
export const OLD_TIMESTAMP_MS = HOUR_MS;

export type TrialResult = { outcome: Outcome; durationMs: number; errorDetail: string | null };
export type TrialResults = { plain: TrialResult } & Partial<Record<Trial, TrialResult>>;

export type Check = {
  name: (typeof CHECK_NAMES)[number];
  passed: boolean;
  reason: Finding | null;
  statusCode: number | null;
  error: Cause | null;
  errorDetail: string | null;
  durationMs: number | null;
};

// No JSON library writes these back as they were: spacing, needless escapes, a trailing zero and an integer past 2^64.
const UNUSUAL_FIELD = String.raw`"oddlySpelt" :  {"text":"\u0041 \/ / \u00E7 İş 😀", "price":1.50,"big":123456789012345678901}`;

/** One example as compact JSON, and as JSON that does not survive being parsed and written again. */
export function trialPayloads(example: string): { plain: string; unusual: string } {
  const value: unknown = JSON.parse(example);
  const plain = JSON.stringify(typeof value === 'object' && value !== null ? value : { test: true });
  const inner = plain.slice(1, -1);
  const members = plain.startsWith('[') ? [inner] : [inner, UNUSUAL_FIELD];
  return { plain, unusual: `${plain.charAt(0)} \n\t${members.filter(Boolean).join(' ,\n')}  ${plain.slice(-1)}` };
}

const statusOf = (result?: TrialResult): number | null =>
  result?.outcome.kind === 'answered' ? result.outcome.status : null;

const timedOut = (result?: TrialResult): boolean =>
  result?.outcome.kind === 'unreachable' && result.outcome.cause === 'timeout';

const isAccepted = (policy: Policy, result?: TrialResult): boolean =>
  result !== undefined && verdictOf(policy, result.outcome) === 'success';

/** Nothing more is learnt from a receiver that takes no genuine message, and one timeout is enough to wait for. */
export function isWorthGoingOn(policy: Policy, results: TrialResults): boolean {
  return isAccepted(policy, results.plain) && !Object.values(results).some(timedOut);
}

/** Storing a message takes a fraction of this, across the world too. */
export function promptAnswerMs(policy: Policy): number {
  return Math.min(SECOND_MS, policy.timeoutMs / 2);
}

// These say "not now" or "I have it already", which a receiver that verifies nothing says too.
const NO_VERDICT = [408, 409, 429];

type Judged = [reason: Finding | null, evidence?: TrialResult];

function judgePlain({ outcome }: TrialResult): Finding {
  if (outcome.kind === 'unreachable') return 'no-answer';
  return [400, 401, 403].includes(outcome.status) ? 'refuses-genuine' : 'not-accepted';
}

/** For a genuine request after the first. `fault` is what its refusal shows, if nothing else explains that. */
function judgeGenuine(policy: Policy, results: TrialResults, trial: Trial, fault: Finding): Judged {
  const [result, { last }] = [results[trial], results];
  if (!result) return ['not-tried'];
  if (isAccepted(policy, result)) return [null, result];
  const status = statusOf(result);
  if (status === null) return ['no-answer', result];
  if (status === 409) return ['refuses-duplicate', result];
  return [status === 429 || (last && !isAccepted(policy, last)) ? 'stopped-accepting' : fault, result];
}

function judgeRefusal(policy: Policy, results: TrialResults, trial: Trial, fault: Finding): Judged {
  const result = results[trial];
  if (!result) return ['not-tried'];
  const status = statusOf(result);
  if (status === null) return ['no-answer', result];
  if (status < 300) return [fault, result];
  if (!isAccepted(policy, results.last)) return ['unproven', result];
  return [status >= 400 && status < 500 && !NO_VERDICT.includes(status) ? null : 'unclear-refusal', result];
}

/** By the quickest answer to a new message: the first may have met a cold start, and a duplicate skips the work. */
function judgeTime(policy: Policy, results: TrialResults): Judged {
  const late = Object.values(results).find(timedOut);
  if (late) return ['timed-out', late];
  const [quickest] = [results.plain, results.unusual, results.last]
    .filter((result): result is TrialResult => isAccepted(policy, result))
    .sort((a, b) => a.durationMs - b.durationMs);
  if (!quickest) return ['not-tried'];
  return [quickest.durationMs < promptAnswerMs(policy) ? null : 'works-first', quickest];
}

/** `timestampUnsigned`: the endpoint has an extra signature, which covers no timestamp. */
export function judgeReceiver(policy: Policy, results: TrialResults, timestampUnsigned: boolean): Check[] {
  const judged: Record<Check['name'], Judged> = {
    'accepts-exact-bytes': isAccepted(policy, results.plain)
      ? judgeGenuine(policy, results, 'unusual', 'rewrites-body')
      : [judgePlain(results.plain), results.plain],
    'refuses-bad-signature': judgeRefusal(policy, results, 'forged', 'skips-signature'),
    'refuses-old-timestamp': judgeRefusal(
      policy,
      results,
      'old',
      timestampUnsigned ? 'timestamp-unsigned' : 'ignores-timestamp',
    ),
    'accepts-duplicate': judgeGenuine(policy, results, 'duplicate', 'refuses-duplicate'),
    'answers-in-time': judgeTime(policy, results),
  };
  return CHECK_NAMES.map((name) => {
    const [reason, evidence] = judged[name];
    return {
      name,
      passed: reason === null,
      reason,
      statusCode: statusOf(evidence),
      error: evidence?.outcome.kind === 'unreachable' ? evidence.outcome.cause : null,
      errorDetail: reason && (evidence?.errorDetail ?? null),
      durationMs: evidence?.durationMs ?? null,
    };
  });
}
