import { everyShard, inShard } from '@/lib/base/db/shards';
import type { Payloads } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { advanceRecovery, type RecoveryKey } from '@/lib/recoveries/advance';
import type { Background } from '../background';

const UNFINISHED = `select id, app_id as "appId" from teslim.recovery where filter is not null and ${inShard('$1')}`;

export function recoverTask(ctx: Context, background: Background): (payload: Payloads['recover']) => Promise<void> {
  const advance = ({ appId, id }: RecoveryKey): void =>
    background.start('recovery', appId, id, () =>
      liveTraffic(ctx).inTurn('steps', () => advanceRecovery(ctx, { appId, id })),
    );
  return async ({ appId, recoveryId }) => {
    if (appId && recoveryId) return advance({ appId, id: recoveryId });
    await everyShard(ctx.db, async (appIds) => (await ctx.db.sql<RecoveryKey>(UNFINISHED, [appIds])).forEach(advance));
  };
}
