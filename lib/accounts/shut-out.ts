import type { Prisma } from '@/lib/db/generated/client';

/** Replaces a user's password and closes every other way into the account: sign-ins, links and the OIDC identity. */
export async function shutOut(
  db: Prisma.TransactionClient,
  userId: string,
  passwordHash: string | null,
): Promise<void> {
  await db.user.update({ where: { id: userId }, data: { passwordHash, identity: null } });
  await db.token.deleteMany({ where: { userId } });
  await db.link.deleteMany({ where: { userId, purpose: { in: ['signIn', 'reset'] } } });
}
