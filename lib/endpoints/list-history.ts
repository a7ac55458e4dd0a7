import type { Endpoint, HistoryEntry } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';

export function listHistory(ctx: Context, endpoint: Endpoint, request: PageRequest): Promise<Page<HistoryEntry>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.historyEntry.findMany({
        where: { appId: endpoint.appId, endpointId: endpoint.id, id: past },
        orderBy: { id: order },
        take,
      }),
  );
}
