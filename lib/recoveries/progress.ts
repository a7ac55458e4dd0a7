import { type Caller, visibleApplications } from '@/lib/access/caller';
import type { Prisma, Recovery } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type RecoveryKind, TASKS } from './kinds';
import { RUNNING } from './running';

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
  from teslim.delivery where recovery_id = $1`;

const FIND_RUNNING = `select id from teslim.recovery r where ${RUNNING}`;

const NONE: Counts = { queued: 0, waiting: 0, retrying: 0, succeeded: 0, failed: 0, untried: 0 };

/** In the shape of Svix's background tasks. */
export async function progressOf(ctx: Context, recovery: Recovery): Promise<Progress> {
  const { id, endpointId, filter, total, cancelledAt, createdAt, updatedAt } = recovery;
  const [counts = NONE] = await ctx.db.sql<Counts>(COUNT, [id]);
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

function visibleTo(caller: Caller, endpointId?: string): Prisma.RecoveryWhereInput {
  return { endpointId, endpoint: { deletedAt: null, application: visibleApplications(caller) } };
}

export async function findRecovery(ctx: Context, caller: Caller, id: string, endpointId?: string): Promise<Recovery> {
  const recovery = await ctx.db.prisma.recovery.findFirst({ where: { id, ...visibleTo(caller, endpointId) } });
  if (!recovery) throw new Refusal('no-recovery', { id });
  return recovery;
}

export async function listRecoveries(
  ctx: Context,
  caller: Caller,
  {
    endpointId,
    kind,
    status,
    ...request
  }: PageRequest & { endpointId?: string; kind?: string; status?: Progress['status'] },
): Promise<Page<Progress>> {
  const running = status ? (await ctx.db.sql<{ id: string }>(FIND_RUNNING)).map(({ id }) => id) : [];
  const byStatus = status === 'running' ? { in: running } : { notIn: running };
  const page = await readPage<Recovery>(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.recovery.findMany({
        where: { id: { ...past, ...byStatus }, kind, ...visibleTo(caller, endpointId) },
        orderBy: { id: order },
        take,
      }),
  );
  const data: Progress[] = [];
  for (const recovery of page.data) data.push(await progressOf(ctx, recovery));
  return { ...page, data };
}
