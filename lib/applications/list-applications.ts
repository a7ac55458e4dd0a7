import { type Caller, visibleApplications } from '@/lib/access/caller';
import type { Application } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';

type Filter = { withEndpoint?: boolean; withEnabledEndpoint?: boolean };

export function listApplications(
  ctx: Context,
  caller: Caller,
  { withEndpoint, withEnabledEndpoint }: Filter,
  request: PageRequest,
): Promise<Page<Application>> {
  const lanes = withEnabledEndpoint ? { some: { state: { not: 'disabled' } } } : undefined;
  const endpoints = withEndpoint || withEnabledEndpoint ? { some: { deletedAt: null, lanes } } : undefined;
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.application.findMany({
        where: { ...visibleApplications(caller), id: past, endpoints },
        orderBy: { id: order },
        take,
      }),
  );
}
