import { type RateLimit, spend } from '@/lib/access/rate-limit';
import type { Context } from '@/lib/context';
import type { Link, User } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { HOUR_MS } from '@/policy/time';
import { checkEmail } from './email';
import { createLink, findLink, spendLink } from './links';
import { type MailLanguage, mailLink, RESET_MAIL } from './mail-link';
import { hashPassword } from './password';
import { shutOut } from './shut-out';

export const RESET_MAILS: RateLimit = { count: 5, windowMs: HOUR_MS, what: 'reset mails per account an hour' };
export const RESET_REQUESTS: RateLimit = { count: 30, windowMs: HOUR_MS, what: 'reset requests per address an hour' };

export function createResetLink(ctx: Context, user: User, baseUrl: string): Promise<Link & { url: string }> {
  return createLink(ctx.db.prisma, { purpose: 'reset', userId: user.id }, ctx.clock.now(), baseUrl);
}

type Request = { email: string; language: MailLanguage; address: string; baseUrl: string };

/** Answers the same whether or not the address has an account. */
export async function requestReset(ctx: Context, { language, address, baseUrl, ...input }: Request): Promise<void> {
  if (!ctx.settings.smtpUrl) {
    throw new Refusal('forbidden', 'This server sends no e-mail. Ask an operator for a reset link.');
  }
  const email = checkEmail(input.email);
  await spend(ctx, RESET_REQUESTS, address);
  await spend(ctx, RESET_MAILS, email);
  const user = await ctx.db.prisma.user.findUnique({ where: { email } });
  if (!user) return;
  const { url } = await createResetLink(ctx, user, baseUrl);
  // Not awaited: the mail server's time would give the account away.
  void mailLink(ctx, { to: email, ...RESET_MAIL[language](url) });
}

export async function resetPassword(ctx: Context, token: string, password: string): Promise<void> {
  const link = await findLink(ctx.db.prisma, token, ctx.clock.now(), ['reset']);
  const passwordHash = await hashPassword(password);
  await ctx.db.transaction(async ({ prisma }) => {
    await spendLink(prisma, link);
    await shutOut(prisma, link.userId ?? '', passwordHash);
  });
}
