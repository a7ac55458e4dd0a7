import type { Context } from '@/lib/context';
import type { User } from '@/lib/db/generated/client';
import { createUser } from './create-user';
import { checkEmail } from './email';
import { hashPassword } from './password';
import { shutOut } from './shut-out';

/**
 * Makes an operator, or makes one of an account that exists. Anyone may have signed up with that address,
 * so a promoted account keeps neither its password nor its sign-ins.
 */
export async function createOperator(ctx: Context, input: { email: string; password?: string }): Promise<User> {
  const email = checkEmail(input.email);
  const passwordHash = input.password === undefined ? null : await hashPassword(input.password);
  return ctx.db.transaction(async ({ prisma }) => {
    const user =
      (await prisma.user.findUnique({ where: { email } })) ?? (await createUser(prisma, { email }, ctx.clock.now()));
    if (user.operator && !passwordHash) return user;
    await shutOut(prisma, user.id, passwordHash);
    return prisma.user.update({ where: { id: user.id }, data: { operator: true } });
  });
}
