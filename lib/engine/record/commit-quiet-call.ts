import { lastShardMap } from '@/lib/base/db/shard-map';
import { onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { addTallySql } from '@/lib/engine/state/counters';
import type { LockedLane } from '@/lib/engine/state/lock';
import { LATEST, nextGeneration } from '@/lib/engine/state/ranges';
import { healthState } from '@/policy/health';
import { attemptColumns, insertAttemptsSql, isPlainSuccess } from './attempt-rows';
import { BRIEF_LOCK_WAIT_MS, moveOf } from './commit-entries';
import type { Entry } from './entry';
import { callRow, insertEndedCallsSql } from './insert-calls';
import { Ledger } from './ledger';
import { rowOf } from './move-deliveries';
import { NO_PAST } from './read-pasts';
import { insertTemplatesSql } from './request-template';

export type LaneAsRead = Pick<LockedLane, 'policy' | 'health'>;

// Null, and so no rows, unless the lane was taken.
const ifTaken = (parameter: string): string => `(select ${parameter}::json from taken)`;

// Even a success changes health, which counts it in the breaker's window. So the lane must be free, and as it was read.
const COMMIT = `
  with taken as (
    update teslim.lane set health = $4::jsonb, ${nextGeneration('lane')}
    where ctid = (
      select ctid from teslim.lane
      where app_id = $1 and endpoint_id = $2 and health = $3::jsonb
        and (select url from teslim.endpoint where app_id = $1 and id = $2) = $5
      ${LATEST} for no key update skip locked
    )
    returning set_config('lock_timeout', '${BRIEF_LOCK_WAIT_MS}', true)
  ), ${insertEndedCallsSql(ifTaken('$6'))},
  attempts as (${insertAttemptsSql(ifTaken('$7'))}),
  templates as (${insertTemplatesSql(ifTaken('$8'))}),
  counters as (${addTallySql(ifTaken('$9'), onlyApp('$1'))})
  select from taken`;

/**
 * Stores a call in one statement, if it leaves its endpoint in the same state and sets nothing off. The rules are the
 * recorder's own, applied to the lane as it was read before the request. False if nothing was stored.
 */
export async function commitQuietCall(ctx: Context, entry: Entry, { policy, health }: LaneAsRead): Promise<boolean> {
  const { appId, endpointId, call, attempted } = entry;
  // Citus would take the statement apart, which spares nothing, and send what its parts share to every node.
  if (!call || !attempted || lastShardMap(ctx.db).distributed) return false;
  const lane = { appId, endpointId, url: attempted.attempt.shownUrl, workerId: null, woken: false, policy, health };
  const move = moveOf(ctx, lane, entry);
  if (!move) return false;
  const [ledger, now] = [new Ledger(), ctx.clock.now()];
  ledger.addMove(lane, move, { past: NO_PAST, fenced: false }, now);
  if (!ledger.quiet || healthState(lane.health) !== healthState(health)) return false;

  const attempt = isPlainSuccess(move) && attemptColumns(move, move.attempt, ledger.templates);
  const ended = JSON.stringify([
    { ...rowOf(move), ...attempt, ...callRow({ ...call, appId, endpointId }), finishedAt: now },
  ]);
  const { attempts, templates, tally } = ledger.encode();
  const healths = [JSON.stringify(health), JSON.stringify(lane.health)];
  const values = [appId, endpointId, ...healths, lane.url, ended, attempts, templates, tally];
  if ((await ctx.db.sql(COMMIT, values)).length === 0) return false;
  ledger.report(ctx.metrics);
  return true;
}
