import type { Context } from '@/lib/context';
import { addTallySql } from '@/lib/engine/state/counters';
import type { LockedLane } from '@/lib/engine/state/lock';
import { healthState } from '@/policy/health';
import { BRIEF_LOCK_WAIT_MS, moveOf } from './commit-entries';
import type { Entry } from './entry';
import { encodeEndedCall, insertCallsSql } from './insert-calls';
import { insertAttemptsSql, Ledger } from './ledger';
import { NO_PAST } from './read-pasts';

export type LaneAsRead = Pick<LockedLane, 'policy' | 'health'>;

// Null, and so no rows, unless the lane was taken.
const ifTaken = (parameter: string): string => `(select ${parameter}::json from taken)`;

// Even a success changes health, which counts it in the breaker's window. So the lane must be free, and as it was read.
const COMMIT = `
  with taken as (
    update teslim.lane set health = $3::jsonb
    where endpoint_id = (
      select endpoint_id from teslim.lane
      where endpoint_id = $1 and health = $2::jsonb and (select url from teslim.endpoint where id = $1) = $4
      for no key update skip locked
    )
    returning set_config('lock_timeout', '${BRIEF_LOCK_WAIT_MS}', true)
  ), ${insertCallsSql(ifTaken('$5'))},
  attempts as (${insertAttemptsSql(ifTaken('$6'))}),
  counters as (${addTallySql(ifTaken('$7'))})
  select from taken`;

/**
 * Stores a call in one statement, if it leaves its endpoint in the same state and sets nothing off. The rules are the
 * recorder's own, applied to the lane as it was read before the request. False if nothing was stored.
 */
export async function commitQuietCall(ctx: Context, entry: Entry, { policy, health }: LaneAsRead): Promise<boolean> {
  const { appId, endpointId, call, attempted } = entry;
  if (!call || !attempted) return false;
  const lane = { appId, endpointId, url: attempted.attempt.shownUrl, workerId: null, policy, health };
  const move = moveOf(ctx, lane, entry);
  if (!move) return false;
  const [ledger, now] = [new Ledger(), ctx.clock.now()];
  ledger.addMove(lane, move, { past: NO_PAST, fenced: false, erased: false }, now);
  if (!ledger.quiet || healthState(lane.health) !== healthState(health)) return false;

  const { attempts, tally } = ledger.encode();
  const ended = encodeEndedCall({ ...call, appId, endpointId }, move, now);
  const values = [endpointId, JSON.stringify(health), JSON.stringify(lane.health), lane.url, ended, attempts, tally];
  if ((await ctx.db.sql(COMMIT, values)).length === 0) return false;
  ledger.report(ctx.metrics);
  return true;
}
