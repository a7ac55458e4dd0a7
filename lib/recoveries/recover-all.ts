import { byIndex } from '@/lib/base/db/planning';
import { everyShard, inShard } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { type DeliveryFilter, idRange } from '@/lib/deliveries/filter';
import { countMissed, hasFailuresSql } from '@/lib/deliveries/missed';
import { activateEndpoint } from '@/lib/engine/state/command';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { endpointOf, laneSql } from '@/lib/engine/state/lock';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { startRecovery } from './start';

export type RecoveredEndpoint = {
  appId: string;
  endpointId: string;
  url: string;
  /** `disabled` and `running` say why nothing was started. */
  outcome: 'started' | 'disabled' | 'running';
  total: number;
  /** Counting stopped early. */
  more?: true;
};

type Candidate = Pick<RecoveredEndpoint, 'appId' | 'endpointId' | 'url'> & { disabled: boolean; byPolicy: boolean };

const DAY = 'teslim.day_of(finished_at)';

const nextFailureSql = (condition: string): string => `
  select ${DAY} as day, app_id, endpoint_id from teslim.finished_delivery
  where status <> 'succeeded' and ${condition} and ${inShard('$3')} order by 1, 2, 3 limit 1`;

// One look for each endpoint and day that had failures, however many.
const FIND_CANDIDATES = `
  with recursive failed as (
    (${nextFailureSql(`${DAY} >= teslim.day_of($2)`)})
    union all
    select next.* from failed, lateral (
      ${nextFailureSql(`${DAY} is not null and (${DAY}, app_id, endpoint_id) > (failed.day, failed.app_id, failed.endpoint_id)`)}
    ) as next
  )
  select lane.app_id as "appId", endpoint.id as "endpointId", endpoint.url, lane.state = 'disabled' as disabled,
    lane.health #>> '{disabled,reason}' not in ('manual', 'paused-too-long') as "byPolicy"
  from (select distinct app_id, endpoint_id from failed) as found, ${laneSql('found.app_id', 'found.endpoint_id', '$3')}
  where app.deleted_at is null and ${hasFailuresSql('found.endpoint_id', '$1', '$3')}`;

type Options = { since: Date; activate: boolean; actor: string };

/** Null if it has missed nothing, or has gone meanwhile. */
async function recoverAt(
  ctx: Context,
  { disabled, byPolicy, ...endpoint }: Candidate,
  filter: DeliveryFilter,
  { activate, actor }: Options,
): Promise<RecoveredEndpoint | null> {
  const key = endpointOf(endpoint);
  const { count: total, exact } = await countMissed(ctx.db, key, filter);
  if (total === 0 && exact) return null;
  const counted = { ...endpoint, total, ...(!exact && { more: true as const }) };
  if (disabled && !(activate && byPolicy)) return { ...counted, outcome: 'disabled' };
  if (disabled) await ctx.db.sqlTransaction((sql) => activateEndpoint(ctx, sql, key, actor));
  try {
    await startRecovery(ctx, key, filter, total);
    return { ...counted, outcome: 'started' };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.kind === 'conflict' ? { ...counted, outcome: 'running' } : null;
  }
}

/**
 * After a fault on the operator's side: recovers at every endpoint that has missed a message since then.
 * `activate` first enables those of them that a policy disabled. One that a person disabled or paused stays so.
 */
export async function recoverAll(ctx: Context, options: Options): Promise<RecoveredEndpoint[]> {
  await requireWholeHistory(ctx);
  const filter = { after: options.since.getTime() };
  const values = [packId('dlv', idRange('dlv', filter).from), options.since];
  const found = await everyShard(ctx.db, (appIds) => byIndex(ctx.db)<Candidate>(FIND_CANDIDATES, [...values, appIds]));
  const candidates = found
    .flat()
    .sort((a, b) => (`${a.appId} ${a.endpointId}` < `${b.appId} ${b.endpointId}` ? -1 : 1));
  const results: RecoveredEndpoint[] = [];
  for (const candidate of candidates) {
    const result = await liveTraffic(ctx).inTurn('calls', () => recoverAt(ctx, candidate, filter, options));
    if (result) results.push(result);
  }
  return results;
}
