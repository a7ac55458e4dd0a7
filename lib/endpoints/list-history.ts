import { type StoredEntry, withAddresses } from '@/lib/audit/list-entries';
import { type Endpoint, type HistoryEntry, Prisma } from '@/lib/base/db/generated/client';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import type { EndpointEdit } from '@/policy/audit';

type Row = Pick<HistoryEntry, 'id' | 'at' | 'actor' | 'action'> & { detail: unknown };

/** The edits of an endpoint take turns, and an entry's id is made just after those of its edits, so both sort alike. */
async function readEdits(ctx: Context, endpoint: Endpoint, { order, past, take }: KeyRange): Promise<Row[]> {
  const read = (id: Prisma.StringFilter, way: KeyRange['order'], most: number): Promise<StoredEntry[]> =>
    ctx.db.prisma.auditEntry.findMany({
      where: { id, targetId: endpoint.id, edits: { not: Prisma.DbNull } },
      include: { addresses: true },
      orderBy: { id: way },
      take: most,
    });
  const [gt, lt] = [past.gt, past.lt].map((id) => id?.replace(/^hist_/, 'aud_'));
  // A page may end between two edits of one entry.
  const entries = [...(await read({ gt, lt }, order, take + 1)), ...(lt ? await read({ gte: lt }, 'asc', 1) : [])];
  return entries
    .map((entry) => withAddresses(entry))
    .flatMap(({ at, actorName: actor, edits }) => (edits as EndpointEdit[]).map((edit) => ({ ...edit, at, actor })))
    .filter(({ id }) => id > (past.gt ?? '') && (past.lt === undefined || id < past.lt));
}

/** Its edits, from the audit log, among its changes of health. Release 0.1 stored its edits with those. */
export function listHistory(ctx: Context, endpoint: Endpoint, request: PageRequest): Promise<Page<Row>> {
  return readPage(
    request,
    ({ id }) => id,
    async (range) => {
      const { order, past, take } = range;
      const stored = await ctx.db.prisma.historyEntry.findMany({
        where: { appId: endpoint.appId, endpointId: endpoint.id, id: past },
        orderBy: { id: order },
        take,
      });
      const rows: Row[] = [...stored, ...(await readEdits(ctx, endpoint, range))];
      return rows.sort((a, b) => (a.id < b.id === (order === 'asc') ? -1 : 1)).slice(0, take);
    },
  );
}
