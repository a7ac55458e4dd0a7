import { deleteExpiredAccess } from '@/lib/accounts/delete-expired';
import { warnOfCertificates } from '@/lib/alerts/warn-of-certificates';
import { expireSomeEntries } from '@/lib/audit/retention';
import { upkeepShards } from '@/lib/base/db/chore';
import { setUpNodes } from '@/lib/base/db/node-settings';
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
import { adoptPostponedRetention } from '@/lib/retention/setting';
import { carryOnUpgrade } from '@/lib/upgrade/carry-on';
import { isHistoryMoving } from '@/lib/upgrade/stage';

export async function runRetention(ctx: Context): Promise<void> {
  const { prisma, sql } = ctx.db;
  await setUpNodes(ctx.db.pool, ctx.log);
  const now = ctx.clock.now();
  // An old message whose deliveries have yet to move would look unused.
  const moving = await isHistoryMoving(ctx);
  if (!moving) await adoptPostponedRetention(ctx);
  const retentionMs = moving ? Infinity : await readRetention(sql);
  const cutoff = new Date(Math.max(0, now - retentionMs));
  if (!moving) await tidyDaily(ctx, cutoff);
  await sumUpCensus(ctx);
  await deleteExpiredAccess(ctx);
  await warnOfCertificates(ctx);
  const keysFrom = now - IDEMPOTENCY_KEPT_MS;
  await prisma.idempotentAnswer.deleteMany({ where: { createdAt: { lt: new Date(keysFrom) } } });
  // A key is answered from its messages, so it must not outlive them.
  await prisma.publishKey.deleteMany({ where: { createdAt: { lt: new Date(Math.max(keysFrom, cutoff.getTime())) } } });
  const forgotten = await expireSomeEntries(ctx);
  const erased = await eraseSomeDue(ctx);
  // Both in one visit, or a node that came back between them would lose missed messages unwarned.
  const expired =
    retentionMs === Infinity ||
    (await upkeepShards(
      ctx,
      async (appIds, shard) =>
        (await warnSome(ctx, appIds, shard, retentionMs)) && expireSome(ctx, appIds, shard, cutoff),
    ));
  if (forgotten && erased && expired) return;
  // Under a key, so that the runs that start each minute join this one instead of adding up.
  await addJobs(ctx.db.sql, [{ task: 'retention', payload: {}, key: 'retention' }]);
}

export async function runUpgrade(ctx: Context): Promise<void> {
  if (await carryOnUpgrade(ctx)) await addJobs(ctx.db.sql, [{ task: 'upgrade', payload: {}, key: 'chore upgrade' }]);
}

export async function runPurge(ctx: Context): Promise<void> {
  // No cascade reaches the rows that have yet to move.
  if (await isHistoryMoving(ctx)) return;
  // Until it is summed up, the census names the applications that it has counted.
  if (await purgeSome(ctx)) return sumUpCensus(ctx);
  await addJobs(ctx.db.sql, [{ task: 'purge', payload: {}, key: 'purge' }]);
}
