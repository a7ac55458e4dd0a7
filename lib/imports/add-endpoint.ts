import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { noteUnchanged } from '@/lib/audit/trail';
import type { Context } from '@/lib/context';
import { insertEndpoint } from '@/lib/endpoints/create-endpoint';
import { storedScript } from '@/lib/endpoints/transformation';
import type { EndpointPlan } from './plan-endpoints';

type Planned<State> = Extract<EndpointPlan, { state: State }>;

/** The endpoint commits with its script and with the record of its import, so an interruption leaves none half made. */
export function addEndpoint(
  ctx: Context,
  scope: Pick<Scope, 'caller' | 'app'>,
  { key, fields, script }: Planned<'new'>,
): Promise<{ id: string; created: boolean }> {
  noteUnchanged(ctx);
  return ctx.db.transaction(async (tx) => {
    const app = await lockApplication(tx, scope.app.id);
    const appId = app.id;
    const meanwhile = await tx.prisma.importedEndpoint.findUnique({ where: { appId_key: { appId, key } } });
    if (meanwhile) return { id: meanwhile.became, created: false };
    const transformation = storedScript(appId, script, ctx.clock.now());
    const { id } = await insertEndpoint(ctx, tx, { caller: scope.caller, app }, fields, transformation);
    await tx.prisma.importedEndpoint.createMany({ data: { appId, key, became: id } });
    return { id, created: true };
  });
}

/** So that a later import still knows an endpoint that was here first, whatever is done to it. */
export async function rememberEndpoint(ctx: Context, appId: string, { key, id }: Planned<'present'>): Promise<void> {
  await ctx.db.prisma.importedEndpoint.createMany({ data: { appId, key, became: id }, skipDuplicates: true });
}
