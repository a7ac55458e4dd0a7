import { firstById } from '@/lib/base/db/across-shards';
import type { Caller } from '@/lib/access/caller';
import { readVisible } from '@/lib/applications/read-visible';
import type { Recovery } from '@/lib/base/db/generated/client';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { inShard } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { type Progress, progressOf } from './progress';
import { runningSql } from './running';

type Row = Omit<Recovery, 'cursor'>;

const VISIBLE = `
  select app_id as "appId", id, endpoint_id as "endpointId", kind, filter, total,
    created_at as "createdAt", updated_at as "updatedAt", cancelled_at as "cancelledAt"
  from teslim.recovery r where ${inShard('$1')} and ($2::text[] is null or app_id = any($2))
    and (select deleted_at is null from teslim.endpoint where app_id = r.app_id and id = r.endpoint_id and ${inShard('$1')})
    and (select deleted_at is null from teslim.application where id = r.app_id)`;

const FIND_VISIBLE = `${VISIBLE} and id = $3`;

const listSql = (order: KeyRange['order']): string => `
  ${VISIBLE} and ($3::text is null or id ${order === 'asc' ? '>' : '<'} $3) and ($4::text is null or kind = $4)
    and ($5::boolean is null or ${runningSql('$1')} = $5)
  order by id ${order} limit $6`;

async function pageOf(
  ctx: Context,
  request: PageRequest,
  read: (range: KeyRange) => Promise<Row[]>,
): Promise<Page<Progress>> {
  const page = await readPage(request, ({ id }) => id, read);
  const data: Progress[] = [];
  for (const recovery of page.data) data.push(await progressOf(ctx, recovery));
  return { ...page, data };
}

export async function findRecovery(ctx: Context, { appId, id: endpointId }: EndpointKey, id: string): Promise<Row> {
  const recovery = await ctx.db.prisma.recovery.findFirst({ where: { appId, endpointId, id } });
  if (!recovery) throw new Refusal('no-recovery', { id });
  return recovery;
}

export function listRecoveries(
  ctx: Context,
  { appId, id: endpointId }: EndpointKey,
  request: PageRequest,
): Promise<Page<Progress>> {
  return pageOf(ctx, request, ({ order, past, take }) =>
    ctx.db.prisma.recovery.findMany({ where: { appId, endpointId, id: past }, orderBy: { id: order }, take }),
  );
}

/** By its id alone. A node that is down matters only if no other has it. */
export async function findVisibleRecovery({ db }: Context, caller: Caller, id: string): Promise<Row> {
  const faults: unknown[] = [];
  const read = (appIds: string[], own: string[] | null): Promise<Row[]> => db.sql(FIND_VISIBLE, [appIds, own, id]);
  const [recovery] = await readVisible(db, caller, read, (fault) => faults.push(fault));
  if (recovery) return recovery;
  throw faults.length > 0 ? faults[0] : new Refusal('no-recovery', { id });
}

/** Those in all the caller's applications. */
export function listVisibleRecoveries(
  ctx: Context,
  caller: Caller,
  { kind, status, ...request }: PageRequest & { kind?: string; status?: Progress['status'] },
): Promise<Page<Progress>> {
  return pageOf(ctx, request, async ({ order, past, take }) => {
    const values = [past.gt ?? past.lt, kind, status && status === 'running', take];
    const rows = await readVisible(ctx.db, caller, (appIds, own) =>
      ctx.db.sql<Row>(listSql(order), [appIds, own, ...values]),
    );
    return firstById(rows, { order, take });
  });
}
