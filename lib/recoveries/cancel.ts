import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { advanceRecovery } from './advance';
import { RUNNING } from './running';

// A filter of any kind tells the job that there is work: here, deliveries to withdraw.
// A worker ends the rest.
const BATCHES_AT_ONCE = 10;

const CANCEL = `
  update teslim.recovery r set cancelled_at = $2, updated_at = $2, filter = '{}'
  where id = $1 and cancelled_at is null and ${RUNNING}`;

/** Gives up the deliveries that a recovery has not yet tried. They count as missed again. Does nothing to a finished one. */
export async function cancelRecovery(ctx: Context, id: string): Promise<void> {
  await ctx.db.sqlTransaction((sql) => sql(CANCEL, [id, new Date(ctx.clock.now())]));
  for (let batch = 0; batch < BATCHES_AT_ONCE; batch++) if (!(await advanceRecovery(ctx, id))) return;
  await addJobs(ctx.db.sql, [{ task: 'recover', payload: { recoveryId: id } }]);
}
