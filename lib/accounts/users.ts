import type { Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import type { User } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { Refusal } from '@/lib/errors';
import { normalEmail } from './email';

export type ListedUser = User & { _count: { memberships: number } };

/** By address. `search` is any part of one. */
export function listUsers(ctx: Context, search: string, request: PageRequest): Promise<Page<ListedUser>> {
  // Prisma hands `contains` to LIKE as it is.
  const contains = normalEmail(search).replace(/[\\%_]/g, '\\$&');
  const include = { _count: { select: { memberships: { where: { application: { deletedAt: null } } } } } };
  return readPage(
    { ...request, order: 'ascending' },
    ({ email }) => email,
    ({ order, past, take }) =>
      ctx.db.prisma.user.findMany({
        where: { email: { contains, ...past } },
        include,
        orderBy: { email: order },
        take,
      }),
  );
}

export async function findUser(ctx: Context, id: string): Promise<User> {
  const user = await ctx.db.prisma.user.findUnique({ where: { id } });
  if (!user) throw new Refusal('not-found', `There is no user "${id}".`);
  return user;
}

export function findOwnAccount(ctx: Context, caller: Caller): Promise<User> {
  if (caller.kind !== 'user') throw new Refusal('forbidden', 'Only a user who signed in has an account.');
  return findUser(ctx, caller.id);
}

/** Takes the operator's role away, with the invitations made under it. It is given only by invitation or command. */
export async function demoteOperator(ctx: Context, caller: Caller, id: string): Promise<void> {
  await findOther(ctx, caller, id);
  await ctx.db.transaction(async ({ prisma }) => {
    await prisma.link.deleteMany({ where: { purpose: 'invitation', userId: id } });
    await prisma.user.update({ where: { id }, data: { operator: false } });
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
