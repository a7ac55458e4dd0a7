import type { Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import type { User } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';

export async function findUser(ctx: Context, id: string): Promise<User> {
  const user = await ctx.db.prisma.user.findUnique({ where: { id } });
  if (!user) throw new Refusal('not-found', `There is no user "${id}".`);
  return user;
}

/** Takes the operator's role away, with the invitations made under it. It is given only by invitation or command. */
export async function demoteOperator(ctx: Context, caller: Caller, id: string): Promise<User> {
  await findOther(ctx, caller, id);
  return ctx.db.transaction(async ({ prisma }) => {
    await prisma.link.deleteMany({ where: { purpose: 'invitation', userId: id } });
    return prisma.user.update({ where: { id }, data: { operator: false } });
  });
}

export async function deleteUser(ctx: Context, caller: Caller, id: string): Promise<void> {
  await findOther(ctx, caller, id);
  await ctx.db.prisma.user.deleteMany({ where: { id } });
}

function findOther(ctx: Context, caller: Caller, id: string): Promise<User> {
  if (id === caller.id) throw new Refusal('conflict', 'Another operator has to do this to your own account.');
  return findUser(ctx, id);
}
