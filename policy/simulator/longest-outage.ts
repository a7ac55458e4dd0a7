import type { Policy } from '../schema';
import { DAY_MS, MINUTE_MS } from '../time';
import { Run } from './run';
import { settingOf } from './simulate';

const HORIZON_MS = 30 * DAY_MS;
// The editor asks at every keystroke.
const MAX_ATTEMPTS_PLAYED = 100_000;

/** `orMore`: nothing was lost for as long as the search went on. */
export type Outage = { lengthMs: number; orMore: boolean };

/**
 * The longest run of 503s that loses nothing, at one message a minute and without jitter.
 * It plays an outage that never ends: a receiver back in time for the last attempt before the first loss averts it.
 */
export function longestOutage(policy: Policy): Outage {
  // Until one is lost, deliveries bear on each other only through a breaker's window.
  const count = policy.breaker?.window ? HORIZON_MS / MINUTE_MS : 1;
  const setting = settingOf({
    traffic: [{ type: 'order.created', count, every: MINUTE_MS, from: 0 }],
    receiver: [{ status: 503, from: 0 }],
    until: HORIZON_MS,
  });
  const outage: Outage = { lengthMs: 0, orMore: true };
  let attempts = 0;
  const run = new Run({ ...policy, lifecycle: [] }, setting, (event) => {
    if (!outage.orMore) return;
    if (event.kind === 'attempt') {
      attempts++;
      outage.lengthMs = event.at;
    }
    if (event.kind === 'ended' || (event.kind === 'transition' && event.to === 'disabled')) outage.orMore = false;
  });
  while (outage.orMore && attempts < MAX_ATTEMPTS_PLAYED && run.step());
  return outage;
}
