import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Member, Prisma, User } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { Refusal } from '@/lib/errors';
import type { AppRole } from '@/policy/access';

export type MemberWithUser = Member & { user: User };

export function listMembers(ctx: Context, { app }: Scope, request: PageRequest): Promise<Page<MemberWithUser>> {
  return readPage(
    { ...request, order: 'ascending' },
    ({ userId }) => userId,
    ({ order, past, take }) =>
      ctx.db.prisma.member.findMany({
        where: { appId: app.id, userId: past },
        include: { user: true },
        orderBy: { userId: order },
        take,
      }),
  );
}

export function changeRole(ctx: Context, scope: Scope, userId: string, role: AppRole): Promise<MemberWithUser> {
  return ctx.db.transaction(async ({ prisma }) => {
    const where = await findOther(prisma, scope, userId);
    if (role === 'read-only') await withdrawInvitations(prisma, scope, userId);
    return prisma.member.update({ where, data: { readOnly: role === 'read-only' }, include: { user: true } });
  });
}

export async function removeMember(ctx: Context, scope: Scope, userId: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const where = await findOther(prisma, scope, userId);
    await withdrawInvitations(prisma, scope, userId);
    await prisma.member.delete({ where });
  });
}

/** Nobody changes their own membership, so an application cannot lose its last developer by a slip. */
async function findOther(
  db: Prisma.TransactionClient,
  { app, caller }: Scope,
  userId: string,
): Promise<Prisma.MemberWhereUniqueInput> {
  const where = { appId_userId: { appId: app.id, userId } };
  if (!(await db.member.findUnique({ where }))) throw new Refusal('not-found', `There is no member "${userId}".`);
  if (userId === caller.id && !caller.operator) {
    throw new Refusal('conflict', 'Another developer or an operator has to change your own membership.');
  }
  return where;
}

/** Otherwise someone who expects to be removed could keep an invitation as a way back in. */
async function withdrawInvitations(db: Prisma.TransactionClient, { app }: Scope, userId: string): Promise<void> {
  await db.link.deleteMany({ where: { purpose: 'invitation', appId: app.id, userId } });
}
