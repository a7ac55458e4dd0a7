import type { Context } from '@/lib/context';

export async function hasOperator(ctx: Context): Promise<boolean> {
  return (await ctx.db.prisma.user.findFirst({ where: { operator: true } })) !== null;
}
