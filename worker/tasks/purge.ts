import type { Context } from '@/lib/context';
import { addJobs } from '@/lib/jobs/add-jobs';
import { purgeSome } from '@/lib/retention/purge';

export async function runPurge(ctx: Context): Promise<void> {
  if (await purgeSome(ctx)) return;
  await addJobs(ctx.db.sql, [{ task: 'purge', payload: {}, key: 'purge' }]);
}
