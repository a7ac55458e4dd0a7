import { MINUTE_MS } from '@/policy/time';
import type { Ledger } from '../ledger';
import { type Check, longest, seconds } from './check';

// A slow endpoint can be more than a minute behind after the mixed faults, and new messages keep coming.
export const CATCH_UP_MS = 3 * MINUTE_MS;

export function backlogsGo({ catchUpsMs }: Ledger): Check {
  return {
    claim: `Under load, the backlog that faults leave is gone within ${CATCH_UP_MS / MINUTE_MS} minutes`,
    figures: `${catchUpsMs.length} waits, the longest ${seconds(longest(catchUpsMs))}`,
    violations: catchUpsMs.filter((ms) => ms >= CATCH_UP_MS).map((ms) => `one was still there after ${seconds(ms)}`),
  };
}
