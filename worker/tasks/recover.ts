import type { Payloads } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { advanceRecovery } from '@/lib/recoveries/advance';
import type { Background } from '../background';

const UNFINISHED = `select id as "recoveryId", app_id as "appId" from teslim.recovery where filter is not null`;

type Recovery = Payloads['recover'] & { recoveryId: string };

export function recoverTask(ctx: Context, background: Background): (payload: Payloads['recover']) => Promise<void> {
  const advance = ({ appId, recoveryId }: Recovery): void =>
    background.start('recovery', appId, recoveryId, async () => {
      await liveTraffic(ctx).giveWay();
      return advanceRecovery(ctx, recoveryId);
    });
  return async ({ appId, recoveryId }) =>
    recoveryId ? advance({ appId, recoveryId }) : (await ctx.db.sql<Recovery>(UNFINISHED)).forEach(advance);
}
