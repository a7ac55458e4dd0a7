import type { Context } from '@/lib/context';
import { addJobs, type Payloads } from '@/lib/jobs/add-jobs';
import { advanceRecovery, recoveryJob } from '@/lib/recoveries/advance';

export async function runRecover(ctx: Context, { recoveryId }: Payloads['recover']): Promise<void> {
  if (recoveryId) return advanceRecovery(ctx, recoveryId);
  const unfinished = await ctx.db.sql<{ id: string }>('select id from teslim.recovery where filter is not null');
  await addJobs(
    ctx.db.sql,
    unfinished.map(({ id }) => recoveryJob(id)),
  );
}
