import type { Scope } from '@/lib/access/scope';
import { lockApplication } from '@/lib/applications/find-application';
import type { Context } from '@/lib/context';
import { type Hook, Prisma } from '@/lib/db/generated/client';
import { findEndpoint, noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { Refusal } from '@/lib/errors';
import { type HookWithUrl, WITH_URL } from './find-hook';

export const MAX_HOOKS = 100;

type HookDraft = Pick<Hook, 'endpointId' | 'kind' | 'failMode' | 'timeoutMs'> & {
  decisionPointer?: string | null;
  allowValue?: string | number | boolean | null;
};

export async function putHook(
  ctx: Context,
  scope: Scope,
  name: string,
  { decisionPointer = null, allowValue = null, ...draft }: HookDraft,
): Promise<{ hook: HookWithUrl; created: boolean }> {
  if (draft.kind === 'action' && (decisionPointer !== null || allowValue !== null)) {
    const field = decisionPointer === null ? 'allowValue' : 'decisionPointer';
    throw new Refusal('gates-only', { field }).at(field);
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
  return ctx.db.transaction(async (tx) => {
    const { prisma } = tx;
    await lockApplication(tx, scope.app.id);
    if ((await prisma.endpoint.count({ where: { id: endpoint.id, deletedAt: null } })) === 0)
      throw noSuchEndpoint(draft.endpointId);
    const { count } = await prisma.hook.createMany({ data: { ...key, ...data, createdAt: now }, skipDuplicates: true });
    if (count > 0 && (await prisma.hook.count({ where: { appId: key.appId } })) > MAX_HOOKS)
      throw new Refusal('limit-hooks', { count: MAX_HOOKS });
    return {
      hook: await prisma.hook.update({ where: { appId_name: key }, data, include: WITH_URL }),
      created: count > 0,
    };
  });
}
