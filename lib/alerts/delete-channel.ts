import type { Context } from '@/lib/context';
import { type Owner, findChannel } from './find-channel';

export async function deleteChannel(ctx: Context, owner: Owner, id: string): Promise<void> {
  await findChannel(ctx, owner, id);
  await ctx.db.transaction(({ prisma }) => prisma.alertChannel.deleteMany({ where: { id } }));
}
