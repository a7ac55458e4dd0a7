import { ApiError } from './api-error';

/** The clock and the dice, which a test replaces. */
export type Timing = { now(): number; random(): number; wait(ms: number, signal?: AbortSignal): Promise<void> };

/** One try, which gives the `Retry-After` of its answer to `onRetryAfter`. */
type Try<Result> = (onRetryAfter: (header: string | null) => void) => Promise<Result>;

const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 8000;
// A caller is not kept for longer than this between two tries: it gets the error instead.
const LONGEST_WAIT_MS = 60_000;

function wait(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

const REAL_TIMING: Timing = { now: Date.now, random: Math.random, wait };

function mayPass(error: unknown): boolean {
  return error instanceof ApiError && (error.passing || error.status === 429 || error.reason === 'key-in-use');
}

/** Whether the call was turned away before anything could tell if an earlier try had been carried out. */
function hidesEarlierTry(error: unknown): boolean {
  if (!(error instanceof ApiError) || error.passing) return false;
  return mayPass(error) || error.status === 401 || error.reason === 'foreign-answer';
}

/**
 * Seconds or a date. What is neither asks for no wait.
 * @internal
 */
export function askedWaitMs(header: string | null, now: number): number {
  if (header === null) return 0;
  return /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now || 0;
}

export async function withRetries<Result>(
  attempt: Try<Result>,
  { retries, signal }: { retries: number; signal?: AbortSignal },
  timing: Timing = REAL_TIMING,
): Promise<Result> {
  let unsure: ApiError | undefined;
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    let askedMs = 0;
    try {
      return await attempt((header) => (askedMs = askedWaitMs(header, timing.now())));
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof ApiError && error.passing) unsure = error;
      if (failures >= retries || !mayPass(error) || askedMs > LONGEST_WAIT_MS)
        throw unsure && hidesEarlierTry(error) ? unsure : error;
    }
    const backoffMs = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_BACKOFF_MS);
    await timing.wait(Math.max(askedMs, (backoffMs * (1 + timing.random())) / 2), signal);
  }
}
