import { setTimeout as sleep } from 'node:timers/promises';
import { askedWaitMs } from '@/client/retry';
import { CommandError } from '@/lib/base/errors';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

const TIMEOUT_MS = 2 * MINUTE_MS;
const LONGEST_BACKOFF_MS = MINUTE_MS;
// For one request, in all.
const PATIENCE_MS = 15 * MINUTE_MS;

const REAL_TIME = { now: Date.now, sleep: (ms: number): Promise<void> => sleep(ms) };

/** A `fetch` for one server, which waits out a 429. Meanwhile none of its other requests starts. */
export function patientFetch(name: string, show: (text: string) => void, time = REAL_TIME): Fetch {
  let heldUntil = 0;
  return async (url, init) => {
    const giveUpAt = time.now() + PATIENCE_MS;
    for (let refusals = 0; ; refusals++) {
      while (heldUntil > time.now()) await time.sleep(heldUntil - time.now());
      const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.status !== 429) return response;
      await response.body?.cancel();
      const askedMs = askedWaitMs(response.headers.get('retry-after'), time.now());
      const waitMs = askedMs > 0 ? askedMs : Math.min(SECOND_MS * 2 ** refusals, LONGEST_BACKOFF_MS);
      if (time.now() + waitMs > giveUpAt)
        throw new CommandError('rate-limited', `${name} answers 429, and for longer than 15 minutes. Try again later.`);
      heldUntil = Math.max(heldUntil, time.now() + waitMs);
      show(`${name} answers 429. Waiting ${Math.ceil(waitMs / SECOND_MS)} s`);
    }
  };
}
