import { COMMAND } from '@/lib/access/caller';
import { noteAudit } from '@/lib/audit/trail';
import type { User } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { mayBeGivenPassword } from '@/policy/access';
import { CHANGED } from '@/policy/audit';
import { createUser } from './create-user';
import { checkEmail } from './email';
import { makingAccess } from './granting';
import { connectedRefusal, hashPassword } from './password';
import { shutOut } from './shut-out';
import { holdUser } from './users';

/**
 * Makes an operator, or makes one of an account that exists. Anyone may have signed up with that address,
 * so a promoted account keeps neither its password nor its sign-ins.
 */
export async function createOperator(
  ctx: Context,
  input: { email: string; password?: string; readOnly?: boolean },
  caller = COMMAND,
): Promise<User> {
  const email = checkEmail(input.email);
  const passwordHash = input.password === undefined ? null : await hashPassword(input.password);
  return makingAccess(ctx, caller, { kind: 'signIn' }, async (tx) => {
    const { prisma } = tx;
    const found = await prisma.user.findUnique({ where: { email } });
    const user = found ? await holdUser(tx, found.id) : await createUser(prisma, { email }, ctx.clock.now());
    const { readOnly = user.readOnly } = input;
    // Making one read-only ends what they made, which is more than this call says.
    if (user.operator && readOnly && !user.readOnly) throw new Refusal('already-operator', { email }).at('readOnly');
    noteAudit(ctx, {
      changes: { email: { to: email }, readOnly: { to: readOnly }, ...(passwordHash && { password: CHANGED }) },
    });
    if (user.operator && !passwordHash) return prisma.user.update({ where: { id: user.id }, data: { readOnly } });
    const staysConnected = !mayBeGivenPassword(user, ctx.settings);
    if (staysConnected && passwordHash) throw connectedRefusal(email);
    if (staysConnected && !user.verified) {
      throw new Refusal('identity-unproved', { email });
    }
    await shutOut(prisma, user.id, { passwordHash, identity: staysConnected ? user.identity : null });
    return prisma.user.update({ where: { id: user.id }, data: { operator: true, readOnly, verified: true } });
  });
}

export async function hasOperator(ctx: Context): Promise<boolean> {
  return (await ctx.db.prisma.user.findFirst({ where: { operator: true } })) !== null;
}
