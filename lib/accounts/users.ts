import type { Caller } from '@/lib/access/caller';
import { noteAudit, noteUnchanged } from '@/lib/audit/trail';
import type { Transaction } from '@/lib/base/db/database';
import type { Prisma, User } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { fold } from '@/policy/fold';
import { endingAccess } from './granting';
import { endWhatTheyMade, keptChange } from './keep';

export type ListedUser = User & { _count: { memberships: number } };

/** By address. `search` is any part of one. */
export function listUsers(ctx: Context, search: string, request: PageRequest): Promise<Page<ListedUser>> {
  // An address is stored in lower-case ASCII, which is its own fold. Prisma hands `contains` to LIKE as it is.
  const contains = fold(search.trim()).replace(/[\\%_]/g, '\\$&');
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

export async function findUser(db: Prisma.TransactionClient, id: string): Promise<User> {
  const user = await db.user.findUnique({ where: { id } });
  if (!user) throw new Refusal('no-user', { id });
  return user;
}

export function findOwnAccount(ctx: Context, caller: Caller): Promise<User> {
  if (caller.kind !== 'user') throw new Refusal('no-own-account');
  return findUser(ctx.db.prisma, caller.id);
}

/** Takes the operator's role away. It is given only by invitation or command. */
export function demoteOperator(ctx: Context, caller: Caller, id: string, keep: string[]): Promise<void> {
  return endingAccess(ctx, caller, null, async ({ prisma }, current) => {
    const { email, operator } = await findOther(prisma, caller, id);
    await endWhatTheyMade(prisma, { of: 'operator', userId: id }, keep, current);
    await prisma.user.update({ where: { id }, data: { operator: false, readOnly: false } });
    noteAudit(ctx, { changes: { email: { to: email }, operator: { from: operator, to: false }, ...keptChange(keep) } });
  });
}

/** A read-only operator can make nothing, in any application, so all that they made ends, but for what `keep` names. */
export function setReadOnly(
  ctx: Context,
  caller: Caller,
  id: string,
  { readOnly, keep }: { readOnly: boolean; keep: string[] },
): Promise<User> {
  return endingAccess(ctx, caller, null, async ({ prisma }, current) => {
    const user = await findOther(prisma, caller, id);
    if (!user.operator) throw new Refusal('not-an-operator', { email: user.email });
    noteUnchanged(ctx);
    if (user.readOnly === readOnly) return user;
    if (readOnly) await endWhatTheyMade(prisma, { of: 'account', userId: id }, keep, current);
    noteAudit(ctx, {
      changes: { email: { to: user.email }, readOnly: { from: user.readOnly, to: readOnly }, ...keptChange(keep) },
    });
    return prisma.user.update({ where: { id }, data: { readOnly } });
  });
}

export function deleteUser(ctx: Context, caller: Caller, id: string, keep: string[]): Promise<void> {
  return endingAccess(ctx, caller, null, async ({ prisma }, current) => {
    const { email } = await findOther(prisma, caller, id);
    noteAudit(ctx, { changes: { email: { from: email }, ...keptChange(keep) } });
    await endWhatTheyMade(prisma, { of: 'account', userId: id }, keep, current);
    await prisma.user.deleteMany({ where: { id } });
  });
}

function findOther(db: Prisma.TransactionClient, caller: Caller, id: string): Promise<User> {
  if (id === caller.id) throw new Refusal('own-account');
  return findUser(db, id);
}

/** The account, which nothing else changes until the transaction ends. */
export async function holdUser({ prisma, sql }: Transaction, id: string): Promise<User> {
  await sql('select id from teslim.account where id = $1 for no key update', [id]);
  return findUser(prisma, id);
}
