import type { Caller } from '@/lib/access/caller';
import { findCallerAgain } from '@/lib/access/find-caller';
import { noteAudit } from '@/lib/audit/trail';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { CHANGED } from '@/policy/audit';
import { connectedRefusal, hashPassword } from './password';
import { findOwnAccount, holdUser } from './users';
import { verifyPassword } from './verify-password';

type Input = { currentPassword?: string; password: string; address: string };

/** Signs the user out everywhere else. One who has no password yet needs no current one. */
export async function changePassword(ctx: Context, caller: Caller, input: Input): Promise<void> {
  const { id: userId, email, identity, passwordHash: current } = await findOwnAccount(ctx, caller);
  if (identity !== null) throw connectedRefusal(email);
  const attempt = { email, password: input.currentPassword ?? '', address: input.address };
  if (current && !(await verifyPassword(ctx, attempt))) {
    throw new Refusal('wrong-current-password').at('currentPassword');
  }
  const passwordHash = await hashPassword(input.password);
  await ctx.db.transaction(async (tx) => {
    const { prisma } = tx;
    // A reset or a connection may have ended this sign-in while the password was being hashed.
    await holdUser(tx, userId);
    if (!(await findCallerAgain(ctx, tx.sql, caller))) throw new Refusal('sign-in-again');
    noteAudit(ctx, { targetId: userId, changes: { password: CHANGED } });
    await prisma.user.update({ where: { id: userId }, data: { passwordHash } });
    await prisma.token.deleteMany({ where: { userId, id: { not: caller.tokenId ?? '' } } });
    await prisma.link.deleteMany({ where: { userId } });
  });
}
