import type { Context } from '@/lib/context';
import { advanceRecovery } from './advance';
import { RUNNING } from './running';

// A filter of any kind tells the job that there is work: here, deliveries to withdraw.
const CANCEL = `
  update teslim.recovery r set cancelled_at = $2, updated_at = $2, filter = '{}'
  where id = $1 and cancelled_at is null and ${RUNNING}`;

/** Gives up the deliveries that a recovery has not yet tried. They count as missed again. Does nothing to a finished one. */
export async function cancelRecovery(ctx: Context, id: string): Promise<void> {
  await ctx.db.sql(CANCEL, [id, new Date(ctx.clock.now())]);
  await advanceRecovery(ctx, id);
}
