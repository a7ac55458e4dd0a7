import { deleteExpiredAccess } from '@/lib/accounts/delete-expired';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/base/idempotency';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { readRetention } from '@/lib/engine/state/read-retention';
import { sumUpCensus } from '@/lib/insights/census';
import { tidyDaily } from '@/lib/retention/daily';
import { eraseSomeDue } from '@/lib/retention/erase-due';
import { expireSome } from '@/lib/retention/expire';
import { warnSome } from '@/lib/retention/expiring';
import { purgeSome } from '@/lib/retention/purge';
import { maskOldResponses } from '@/lib/secrets/mask-old-responses';

export async function runRetention(ctx: Context): Promise<void> {
  const { prisma, sql } = ctx.db;
  const now = ctx.clock.now();
  const retentionMs = await readRetention(sql);
  const cutoff = new Date(Math.max(0, now - retentionMs));
  await tidyDaily(ctx, cutoff);
  await sumUpCensus(sql);
  await deleteExpiredAccess(ctx);
  const keysFrom = now - IDEMPOTENCY_KEPT_MS;
  await prisma.idempotentAnswer.deleteMany({ where: { createdAt: { lt: new Date(keysFrom) } } });
  // A key is answered from its messages, so it must not outlive them.
  await prisma.publishKey.deleteMany({ where: { createdAt: { lt: new Date(Math.max(keysFrom, cutoff.getTime())) } } });
  const erased = await eraseSomeDue(ctx);
  const expired = retentionMs === Infinity || ((await warnSome(ctx, retentionMs)) && (await expireSome(ctx, cutoff)));
  if (erased && expired) return;
  // Under a key, so that the runs that start each minute join this one instead of adding up.
  await addJobs(ctx.db.sql, [{ task: 'retention', payload: {}, key: 'retention' }]);
}

export async function runMask(ctx: Context): Promise<void> {
  if (await maskOldResponses(ctx)) await addJobs(ctx.db.sql, [{ task: 'mask', payload: {}, key: 'chore mask' }]);
}

export async function runPurge(ctx: Context): Promise<void> {
  if (await purgeSome(ctx)) return;
  await addJobs(ctx.db.sql, [{ task: 'purge', payload: {}, key: 'purge' }]);
}
