import { onlyApp } from '@/lib/base/db/shards';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { advanceRecovery, type RecoveryKey } from './advance';
import { runningSql } from './running';

// A worker ends the rest.
const BATCHES_AT_ONCE = 10;

// A filter of any kind tells the job that there is work: here, deliveries to withdraw.
const CANCEL = `
  update teslim.recovery r set cancelled_at = $2, updated_at = $2, filter = '{}'
  where app_id = $3 and id = $1 and cancelled_at is null and ${runningSql(onlyApp('$3'))}`;

/** Gives up the deliveries that a recovery has not yet tried. They count as missed again. Does nothing to a finished one. */
export async function cancelRecovery(ctx: Context, { appId, id }: RecoveryKey): Promise<void> {
  await ctx.db.sqlTransaction((sql) => sql(CANCEL, [id, new Date(ctx.clock.now()), appId]));
  for (let batch = 0; batch < BATCHES_AT_ONCE; batch++) if (!(await advanceRecovery(ctx, { appId, id }))) return;
  await addJobs(ctx.db.sql, [{ task: 'recover', payload: { recoveryId: id, appId } }]);
}
