import type { Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/errors';
import { hashPassword } from './password';
import { findOwnAccount } from './users';
import { verifyPassword } from './verify-password';

type Input = { currentPassword?: string; password: string; address: string };

/** Signs the user out everywhere else. One who has no password yet needs no current one. */
export async function changePassword(ctx: Context, caller: Caller, input: Input): Promise<void> {
  const { id: userId, email, passwordHash: current } = await findOwnAccount(ctx, caller);
  const attempt = { email, password: input.currentPassword ?? '', address: input.address };
  if (current && !(await verifyPassword(ctx, attempt))) {
    throw new Refusal('invalid', 'That is not your current password.', ['currentPassword']);
  }
  const passwordHash = await hashPassword(input.password);
  await ctx.db.transaction(async ({ prisma }) => {
    await prisma.user.update({ where: { id: userId }, data: { passwordHash } });
    await prisma.token.deleteMany({ where: { userId, id: { not: caller.tokenId ?? '' } } });
    await prisma.link.deleteMany({ where: { userId, purpose: { in: ['signIn', 'reset'] } } });
  });
}
