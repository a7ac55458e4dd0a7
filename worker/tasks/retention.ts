import { deleteExpiredAccess } from '@/lib/accounts/delete-expired';
import type { Context } from '@/lib/context';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/idempotency';
import { addJobs } from '@/lib/jobs/add-jobs';
import { tidyDaily } from '@/lib/retention/daily';
import { expireSome } from '@/lib/retention/expire';

export async function runRetention(ctx: Context): Promise<void> {
  const now = ctx.clock.now();
  const cutoff = new Date(Math.max(0, now - ctx.settings.retentionMs));
  await tidyDaily(ctx, cutoff);
  await deleteExpiredAccess(ctx);
  await ctx.db.prisma.idempotentAnswer.deleteMany({
    where: { createdAt: { lt: new Date(now - IDEMPOTENCY_KEPT_MS) } },
  });
  if (await expireSome(ctx, cutoff)) return;
  // Under a key, so that the runs that start each minute join this one instead of adding up.
  await addJobs(ctx.db.sql, [{ task: 'retention', payload: {}, key: 'retention' }]);
}
