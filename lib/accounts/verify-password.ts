import { type RateLimit, refund, spend } from '@/lib/access/rate-limit';
import type { User } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { MINUTE_MS } from '@/policy/time';
import { normalEmail } from './email';
import { passwordMatches } from './password';

export const FAILED_SIGN_INS: RateLimit = {
  count: 10,
  windowMs: 10 * MINUTE_MS,
  reason: 'rate-sign-ins',
  ofStrangers: true,
};

/** Keeps one client from trying a common password on every account. Far above what an office behind one address does. */
export const FAILED_SIGN_INS_ANY_ACCOUNT: RateLimit = {
  count: 200,
  windowMs: 10 * MINUTE_MS,
  reason: 'rate-sign-ins-any-account',
  ofStrangers: true,
};

/** `address` is the client's IP address. */
export type PasswordTry = { email: string; password: string; address: string };

/** The user, if that is their password. An account that is connected to the provider has none that counts. */
export async function verifyPassword(ctx: Context, { password, address, ...input }: PasswordTry): Promise<User | null> {
  const email = normalEmail(input.email);
  const user = email.includes('\0')
    ? null
    : await ctx.db.prisma.user.findUnique({ where: { email, AND: { identity: null } } });
  // With the hash in the subject, whoever resets a forgotten password starts with a clean count.
  const counts = [
    // First, so that a client who is past it opens no further windows.
    [FAILED_SIGN_INS_ANY_ACCOUNT, address],
    [FAILED_SIGN_INS, `${address} ${user?.passwordHash} ${email}`],
  ] as const;
  // Counted first and refunded after, so that guesses sent in parallel cannot all slip under the limit.
  for (const [limit, subject] of counts) await spend(ctx, limit, subject);
  if (!(await passwordMatches(password, user?.passwordHash, address))) return null;
  for (const [limit, subject] of counts) await refund(ctx, limit, subject);
  return user;
}
