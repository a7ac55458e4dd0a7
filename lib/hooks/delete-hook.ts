import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { findHook } from './find-hook';

export async function deleteHook(ctx: Context, scope: Scope, name: string): Promise<void> {
  await findHook(ctx, scope, name);
  await ctx.db.transaction(({ prisma }) => prisma.hook.deleteMany({ where: { appId: scope.app.id, name } }));
}
