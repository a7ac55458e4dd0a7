import type { Recovery } from '@/lib/base/db/generated/client';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { type RecoveryKind, TASKS } from './kinds';

type Counts = { queued: number; waiting: number; retrying: number; succeeded: number; failed: number; untried: number };

export type Progress = Pick<Recovery, 'id' | 'createdAt' | 'updatedAt'> & {
  task: (typeof TASKS)[RecoveryKind];
  status: 'running' | 'finished';
  data: Counts & { endpointId: string; cancelled: boolean; total: number; messagesSent: number };
};

const COUNT = `
  select count(*)::int as queued,
    count(*) filter (where status = 'pending' and attempt_count = 0)::int as waiting,
    count(*) filter (where status = 'pending' and attempt_count > 0)::int as retrying,
    count(*) filter (where status = 'succeeded')::int as succeeded,
    count(*) filter (where status not in ('pending', 'succeeded'))::int as failed,
    count(*) filter (where status not in ('pending', 'succeeded') and (attempt_count = 0 or last_result = 'script-cancelled'))::int as untried
  from teslim.delivery where recovery_id = $1 and ${inShard(onlyApp('$2'))}`;

const NONE: Counts = { queued: 0, waiting: 0, retrying: 0, succeeded: 0, failed: 0, untried: 0 };

/** In the shape of Svix's background tasks. */
export async function progressOf(ctx: Context, recovery: Omit<Recovery, 'cursor'>): Promise<Progress> {
  const { appId, id, endpointId, filter, total, cancelledAt, createdAt, updatedAt } = recovery;
  const [counts = NONE] = await ctx.db.sql<Counts>(COUNT, [id, appId]);
  return {
    id,
    task: TASKS[recovery.kind as RecoveryKind],
    status: filter !== null || counts.waiting > 0 ? 'running' : 'finished',
    data: {
      endpointId,
      cancelled: cancelledAt !== null,
      total: Math.max(total, counts.queued),
      messagesSent: counts.queued - counts.waiting - counts.untried,
      ...counts,
    },
    createdAt,
    updatedAt,
  };
}
