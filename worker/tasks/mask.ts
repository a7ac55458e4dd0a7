import type { Context } from '@/lib/context';
import { addJobs } from '@/lib/jobs/add-jobs';
import { maskOldResponses } from '@/lib/secrets/mask-old-responses';

export async function runMask(ctx: Context): Promise<void> {
  if (await maskOldResponses(ctx)) await addJobs(ctx.db.sql, [{ task: 'mask', payload: {}, key: 'chore mask' }]);
}
