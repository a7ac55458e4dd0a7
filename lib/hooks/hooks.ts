import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { type Hook, Prisma } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { Refusal } from '@/lib/errors';

export type HookWithUrl = Hook & { endpoint: { url: string } };

type HookDraft = Pick<Hook, 'endpointId' | 'kind' | 'failMode' | 'timeoutMs'> & {
  decisionPointer?: string | null;
  allowValue?: string | number | boolean | null;
};

const include = { endpoint: { select: { url: true } } };

export function listHooks(ctx: Context, scope: Scope, page: PageRequest): Promise<Page<HookWithUrl>> {
  return readPage(
    { ...page, order: 'ascending' },
    ({ name }) => name,
    ({ order, past, take }) =>
      ctx.db.prisma.hook.findMany({
        where: { appId: scope.app.id, name: past },
        orderBy: { name: order },
        take,
        include,
      }),
  );
}

export async function findHook(ctx: Context, scope: Scope, name: string): Promise<HookWithUrl> {
  const hook = await ctx.db.prisma.hook.findFirst({ where: { appId: scope.app.id, name }, include });
  if (!hook) throw new Refusal('not-found', `There is no hook "${name}".`);
  return hook;
}

export async function putHook(
  ctx: Context,
  scope: Scope,
  name: string,
  { decisionPointer = null, allowValue = null, ...draft }: HookDraft,
): Promise<{ hook: HookWithUrl; created: boolean }> {
  if (draft.kind === 'action' && (decisionPointer !== null || allowValue !== null)) {
    const field = decisionPointer === null ? 'allowValue' : 'decisionPointer';
    throw new Refusal('invalid', `Only a gate has a decision to read, so an action takes no ${field}.`, [field]);
  }
  const endpoint = await findEndpoint(ctx, scope, draft.endpointId);
  const key = { appId: scope.app.id, name };
  const now = new Date(ctx.clock.now());
  const data = {
    ...draft,
    endpointId: endpoint.id,
    decisionPointer,
    allowValue: allowValue ?? Prisma.DbNull,
    updatedAt: now,
  };
  return ctx.db.transaction(async ({ prisma }) => {
    const { count } = await prisma.hook.createMany({ data: { ...key, ...data, createdAt: now }, skipDuplicates: true });
    return { hook: await prisma.hook.update({ where: { appId_name: key }, data, include }), created: count > 0 };
  });
}

export async function deleteHook(ctx: Context, scope: Scope, name: string): Promise<void> {
  await findHook(ctx, scope, name);
  await ctx.db.prisma.hook.deleteMany({ where: { appId: scope.app.id, name } });
}
