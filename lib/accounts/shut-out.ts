import type { Prisma, User } from '@/lib/base/db/generated/client';

/** Changes how an account is entered, and closes the ways that were open: its sign-ins, and its links. */
export async function shutOut(
  db: Prisma.TransactionClient,
  userId: string,
  data: Pick<User, 'passwordHash' | 'identity'>,
): Promise<void> {
  await db.user.update({ where: { id: userId }, data });
  await db.token.deleteMany({ where: { userId } });
  await db.link.deleteMany({ where: { userId } });
}
