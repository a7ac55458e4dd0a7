import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

export function noSuchEndpoint(idOrUid: string): Refusal {
  return new Refusal('no-endpoint', { id: idOrUid });
}

export function findEndpointOrNull(ctx: Context, scope: Scope, idOrUid: string): Promise<Endpoint | null> {
  return ctx.db.prisma.endpoint.findFirst({
    where: { appId: scope.app.id, deletedAt: null, OR: [{ id: idOrUid }, { uid: idOrUid }] },
  });
}

export async function findEndpoint(ctx: Context, scope: Scope, idOrUid: string): Promise<Endpoint> {
  const endpoint = await findEndpointOrNull(ctx, scope, idOrUid);
  if (!endpoint) throw noSuchEndpoint(idOrUid);
  return endpoint;
}

export function listEndpoints(ctx: Context, scope: Scope, request: PageRequest): Promise<Page<Endpoint>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.endpoint.findMany({
        where: { appId: scope.app.id, deletedAt: null, id: past },
        orderBy: { id: order },
        take,
      }),
  );
}
