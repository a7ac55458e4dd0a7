import { type Instant, SECOND_MS } from '@/policy/time';
import { BUSY_ENDPOINTS } from '../fleet';
import type { Arrival, Ledger } from '../ledger';
import { type Check, type Limit, seconds } from './check';

export const JOIN_MS = 10 * SECOND_MS;
export const FAIR_SHARE = 1 / 3;
const WINDOW_MS = 2 * SECOND_MS;
const STEP_MS = 100;

/** That worker's part of the requests that arrived in the two seconds up to `end`. */
export function shareAt(arrivals: Arrival[], pid: number, end: Instant): number {
  const recent = arrivals.filter(({ at }) => at > end - WINDOW_MS && at < end);
  return recent.filter((arrival) => arrival.pid === pid).length / Math.max(recent.length, 1);
}

/** The time runs from when the newcomer says that it is running, until it has a share that it still has at the end. */
export function newcomerShares({ join, arrivals: all }: Ledger, limit: Limit): Check {
  const claim = `A worker that joins carries a third of the load within ${limit(JOIN_MS) / SECOND_MS} s`;
  if (!join) return { claim, figures: 'none', violations: ['no worker joined'] };
  const { pid, at: joinedAt, watchedUntil } = join;
  const arrivals = all.filter(({ at }) => at <= watchedUntil);

  let sharingSince = Infinity;
  for (let end = watchedUntil; end >= joinedAt && shareAt(arrivals, pid, end) >= FAIR_SHARE; end -= STEP_MS)
    sharingSince = end;
  const tookMs = sharingSince - joinedAt;
  const held = new Set(
    arrivals.filter((each) => each.pid !== pid && each.at < joinedAt).map(({ endpoint }) => endpoint),
  );

  const violations = tookMs > limit(JOIN_MS) ? [`${pid} had no third in time`] : [];
  if (held.size < BUSY_ENDPOINTS) violations.push(`only ${held.size} endpoints were busy before it joined`);
  const percent = Math.round(100 * shareAt(arrivals, pid, watchedUntil));
  const figures = `a third after ${seconds(tookMs)}, and ${percent}% after ${seconds(watchedUntil - joinedAt)}`;
  return { claim, figures, violations };
}
