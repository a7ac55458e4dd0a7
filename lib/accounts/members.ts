import { refuseGuest, roleOf } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import type { Member, Prisma, User } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { AppRole } from '@/policy/access';
import { endingAccess } from './granting';
import { endWhatTheyMade, keptChange, requireMade } from './keep';
import { endingWith, type Loss, type Made, ownWithin } from './made';

export type MemberWithUser = Member & { user: User };

export function listMembers(ctx: Context, { app, caller }: Scope, request: PageRequest): Promise<Page<MemberWithUser>> {
  refuseGuest(caller);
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

export function changeRole(
  ctx: Context,
  scope: Scope,
  userId: string,
  { role, keep }: { role: AppRole; keep: string[] },
): Promise<MemberWithUser> {
  return endingAccess(ctx, scope.caller, scope.app.id, async ({ prisma }, caller) => {
    const loss = await lossOfOther(prisma, scope, userId);
    const readOnly = role === 'read-only';
    await (readOnly ? endWhatTheyMade(prisma, loss, keep, caller) : requireMade(prisma, ownWithin(loss), keep));
    const where = { appId_userId: { appId: scope.app.id, userId } };
    const member = await prisma.member.findUniqueOrThrow({ where, include: { user: true } });
    const changes = { email: { to: member.user.email }, role: { from: roleOf(member), to: role }, ...keptChange(keep) };
    noteAudit(ctx, { changes: member.readOnly === readOnly ? {} : changes });
    return prisma.member.update({ where, data: { readOnly }, include: { user: true } });
  });
}

export function removeMember(ctx: Context, scope: Scope, userId: string, keep: string[]): Promise<void> {
  return endingAccess(ctx, scope.caller, scope.app.id, async ({ prisma }, caller) => {
    await endWhatTheyMade(prisma, await lossOfOther(prisma, scope, userId), keep, caller);
    const where = { appId_userId: { appId: scope.app.id, userId } };
    const { user } = await prisma.member.delete({ where, include: { user: true } });
    noteAudit(ctx, { changes: { email: { from: user.email }, ...keptChange(keep) } });
  });
}

/** What would end if the member were removed or made read-only. */
export async function endingWithMember({ db }: Context, scope: Scope, userId: string): Promise<Made> {
  return endingWith(db.prisma, await lossOf(db.prisma, scope, userId));
}

async function lossOf(db: Prisma.TransactionClient, { app }: Scope, userId: string): Promise<Loss> {
  const where = { appId_userId: { appId: app.id, userId } };
  if (!(await db.member.findUnique({ where }))) throw new Refusal('no-member', { id: userId });
  return { of: 'application', appId: app.id, userId };
}

/** Nobody changes their own membership, so an application cannot lose its last developer by a slip. */
function lossOfOther(db: Prisma.TransactionClient, scope: Scope, userId: string): Promise<Loss> {
  if (userId === scope.caller.id && !scope.caller.operator) {
    throw new Refusal('own-membership');
  }
  return lossOf(db, scope, userId);
}
