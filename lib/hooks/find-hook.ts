import type { Scope } from '@/lib/access/scope';
import type { Hook } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

export type HookWithEndpoint = Hook & { endpoint: { url: string; lanes: { health: unknown }[] } };

export const WITH_ENDPOINT = { endpoint: { select: { url: true, lanes: { select: { health: true } } } } };

export function listHooks(ctx: Context, scope: Scope, page: PageRequest): Promise<Page<HookWithEndpoint>> {
  return readPage(
    { ...page, order: 'ascending' },
    ({ name }) => name,
    ({ order, past, take }) =>
      ctx.db.prisma.hook.findMany({
        where: { appId: scope.app.id, name: past },
        orderBy: { name: order },
        take,
        include: WITH_ENDPOINT,
      }),
  );
}

export async function findHook(ctx: Context, scope: Scope, name: string): Promise<HookWithEndpoint> {
  const hook = await ctx.db.prisma.hook.findFirst({ where: { appId: scope.app.id, name }, include: WITH_ENDPOINT });
  if (!hook) throw new Refusal('no-hook', { name });
  return hook;
}
