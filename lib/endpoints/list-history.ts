import type { Context } from '@/lib/context';
import type { Endpoint, HistoryEntry } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';

export function listHistory(ctx: Context, endpoint: Endpoint, request: PageRequest): Promise<Page<HistoryEntry>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.historyEntry.findMany({
        where: { endpointId: endpoint.id, id: past },
        orderBy: { id: order },
        take,
      }),
  );
}
