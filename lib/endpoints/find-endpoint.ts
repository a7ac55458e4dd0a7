import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { importKeyOf } from './import-key';

export function noSuchEndpoint(idOrUid: string): Refusal {
  return new Refusal('no-endpoint', { id: idOrUid });
}

/** An imported endpoint is also found by the id that it had in Svix, which its operator's code may have stored. */
export async function findEndpointOrNull(ctx: Context, scope: Scope, idOrUid: string): Promise<Endpoint | null> {
  const [{ prisma }, appId] = [ctx.db, scope.app.id];
  const found = await prisma.endpoint.findFirst({
    where: { appId, deletedAt: null, OR: [{ id: idOrUid }, { uid: idOrUid }] },
  });
  if (found || !idOrUid.startsWith('ep_')) return found;
  const imported = await prisma.importedEndpoint.findUnique({
    where: { appId_key: { appId, key: importKeyOf(idOrUid) } },
  });
  return imported && prisma.endpoint.findFirst({ where: { appId, deletedAt: null, id: imported.became } });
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
