import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import { type Hook, Prisma } from '@/lib/base/db/generated/client';
import { movedTo, Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { findEndpoint, noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { type HookWithEndpoint, WITH_ENDPOINT } from './find-hook';

export const MAX_HOOKS = 100;

type HookDraft = Pick<Hook, 'endpointId' | 'kind' | 'failMode' | 'timeoutMs'> & {
  decisionPointer?: string | null;
  allowValue?: Hook['allowValue'];
};

type Saved = { hook: HookWithEndpoint; created: boolean };

/** Stores what `draftFrom` makes of the hook as it stands, under a lock that keeps two edits apart. */
async function saveHook(
  ctx: Context,
  scope: Scope,
  { name, endpointId: given }: { name: string; endpointId?: string },
  draftFrom: (stored: Hook | null) => HookDraft,
): Promise<Saved> {
  const chosen =
    given === undefined ? null : await findEndpoint(ctx, scope, given).catch(movedTo(() => ['endpointId']));
  const key = { appId: scope.app.id, name };
  const now = new Date(ctx.clock.now());
  return ctx.db.transaction(async (tx) => {
    const { prisma } = tx;
    await lockApplication(tx, key.appId);
    const stored = await prisma.hook.findUnique({ where: { appId_name: key } });
    const { kind, failMode, timeoutMs, decisionPointer = null, allowValue = null, ...draft } = draftFrom(stored);
    if (kind === 'action' && (decisionPointer !== null || allowValue !== null)) {
      const field = decisionPointer === null ? 'allowValue' : 'decisionPointer';
      throw new Refusal('gates-only', { field }).at(field);
    }
    const endpointId = chosen?.id ?? draft.endpointId;
    if ((await prisma.endpoint.count({ where: { appId: key.appId, id: endpointId, deletedAt: null } })) === 0)
      throw noSuchEndpoint(endpointId).at('endpointId');
    if (!stored && (await prisma.hook.count({ where: { appId: key.appId } })) >= MAX_HOOKS)
      throw new Refusal('limit-hooks', { count: MAX_HOOKS });

    const rules = { kind, failMode, timeoutMs, decisionPointer, allowValue: allowValue ?? Prisma.DbNull };
    const data = { ...rules, endpointId, updatedAt: now };
    const hook = await prisma.hook.upsert({
      where: { appId_name: key },
      create: { ...key, ...data, createdAt: now },
      update: data,
      include: WITH_ENDPOINT,
    });
    const changes = changesBetween(stored, hook, ['endpointId', ...Object.keys(rules)]);
    noteAudit(ctx, { targetId: name, changes, created: stored ? undefined : true });
    return { hook, created: !stored };
  });
}

export function putHook(ctx: Context, scope: Scope, name: string, draft: HookDraft): Promise<Saved> {
  return saveHook(ctx, scope, { ...draft, name }, () => draft);
}

export function createHook(ctx: Context, scope: Scope, name: string, draft: HookDraft): Promise<Saved> {
  return saveHook(ctx, scope, { ...draft, name }, (stored) => {
    if (stored) throw new Refusal('hook-exists', { name }).at('name');
    return draft;
  });
}

/** A gate that becomes an action loses the shape of its answer. */
export function patchHook(ctx: Context, scope: Scope, name: string, changes: Partial<HookDraft>): Promise<Saved> {
  return saveHook(ctx, scope, { ...changes, name }, (stored) => {
    if (!stored) throw new Refusal('no-hook', { name });
    const unshaped = changes.kind === 'action' && { decisionPointer: null, allowValue: null };
    return { ...stored, ...unshaped, ...changes };
  });
}
