import { byIndex } from '@/lib/base/db/planning';
import { Refusal } from '@/lib/base/errors';
import { packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { idRange } from '@/lib/deliveries/filter';
import { countMissed, hasFailuresSql } from '@/lib/deliveries/missed';
import { activateEndpoint } from '@/lib/engine/state/command';
import { endpointOf } from '@/lib/engine/state/lock';
import { startRecovery } from './start';

export type RecoveredEndpoint = {
  appId: string;
  endpointId: string;
  url: string;
  /** `disabled` and `running` say why nothing was started. */
  outcome: 'started' | 'disabled' | 'running';
  total: number;
};

type Candidate = Pick<RecoveredEndpoint, 'appId' | 'endpointId' | 'url'> & { disabled: boolean; byPolicy: boolean };

const FIND_CANDIDATES = `
  select e.app_id as "appId", e.id as "endpointId", e.url, l.state = 'disabled' as disabled,
    l.health #>> '{disabled,reason}' not in ('manual', 'paused-too-long') as "byPolicy"
  from teslim.lane l join teslim.endpoint e on (e.app_id, e.id) = (l.app_id, l.endpoint_id)
  where ${hasFailuresSql('e.id', '$1')}
  order by e.app_id, e.id`;

/**
 * After a fault on the operator's side: recovers at every endpoint that has missed a message since then.
 * `activate` first enables those of them that a policy disabled. One that a person disabled or paused stays so.
 */
export async function recoverAll(
  ctx: Context,
  { since, activate, actor }: { since: Date; activate: boolean; actor: string },
): Promise<RecoveredEndpoint[]> {
  const filter = { after: since.getTime() };
  const candidates = await byIndex(ctx.db)<Candidate>(FIND_CANDIDATES, [packId('dlv', idRange('dlv', filter).from)]);
  const results: RecoveredEndpoint[] = [];
  for (const { disabled, byPolicy, ...endpoint } of candidates) {
    const key = endpointOf(endpoint);
    const { count: total, exact } = await countMissed(ctx.db, key, filter);
    if (total === 0 && exact) continue;
    if (disabled && !(activate && byPolicy)) {
      results.push({ ...endpoint, outcome: 'disabled', total });
      continue;
    }
    if (disabled) await ctx.db.sqlTransaction((sql) => activateEndpoint(ctx, sql, key, actor));
    try {
      await startRecovery(ctx, key, filter);
      results.push({ ...endpoint, outcome: 'started', total });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.kind === 'conflict') results.push({ ...endpoint, outcome: 'running', total });
    }
  }
  return results;
}
