import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import type { Context } from '@/lib/context';
import { removeEndpoints } from '@/lib/endpoints/delete-endpoint';

/** Hides the application and stops its sending at once. A job then purges its data. */
export async function deleteApplication(ctx: Context, scope: Scope): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    const { id, name, uid } = await lockApplication(tx, scope.app.id);
    noteAudit(ctx, { changes: { name: { from: name }, uid: { from: uid } } });
    const now = new Date(ctx.clock.now());
    const endpoints = await tx.prisma.endpoint.findMany({
      where: { appId: id, deletedAt: null },
      select: { id: true },
    });
    const endpointIds = endpoints.map((endpoint) => endpoint.id);
    await removeEndpoints(tx, id, endpointIds, now);
    await tx.prisma.application.update({ where: { id }, data: { deletedAt: now, uid: null } });
  });
}
