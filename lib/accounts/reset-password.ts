import type { Caller } from '@/lib/access/caller';
import { type RateLimit, spend } from '@/lib/access/rate-limit';
import { noteAudit } from '@/lib/audit/trail';
import { userActor } from '@/lib/audit/write-entry';
import type { Link } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { mayBeGivenPassword } from '@/policy/access';
import { HOUR_MS } from '@/policy/time';
import { checkEmail } from './email';
import { makingAccess } from './granting';
import { createLink, findLink, spendLink } from './links';
import { type LinkRequest, mailLink } from './mail-link';
import { connectedRefusal, hashPassword } from './password';
import { shutOut } from './shut-out';
import { holdUser } from './users';

export const RESET_MAILS: RateLimit = {
  count: 5,
  windowMs: HOUR_MS,
  reason: 'rate-reset-mails',
  ofStrangers: true,
};
export const RESET_REQUESTS: RateLimit = {
  count: 30,
  windowMs: HOUR_MS,
  reason: 'rate-reset-requests',
  ofStrangers: true,
};

export function createResetLink(
  ctx: Context,
  caller: Caller,
  userId: string,
  baseUrl: string,
): Promise<Link & { url: string }> {
  return makingAccess(ctx, caller, { kind: 'reset' }, async (tx, { maker }) => {
    const user = await holdUser(tx, userId);
    if (!mayBeGivenPassword(user, ctx.settings)) throw connectedRefusal(user.email);
    noteAudit(ctx, { changes: { email: { to: user.email } } });
    return createLink(tx.prisma, { purpose: 'reset', userId, ...maker }, ctx.clock.now(), baseUrl);
  });
}

/** Answers the same whether or not the address has an account. `invitation` is the token of one to go on to. */
export async function requestReset(
  ctx: Context,
  { language, address, baseUrl, invitation, ...input }: LinkRequest & { invitation?: string },
): Promise<void> {
  if (!ctx.settings.smtpUrl) {
    throw new Refusal('no-reset-mail');
  }
  const email = checkEmail(input.email);
  await spend(ctx, RESET_REQUESTS, address);
  const invited = invitation === undefined ? null : await findLink(ctx, invitation, ['invitation']);
  if (invited && invited.email !== email) throw new Refusal('not-linked-address').at('email');
  await spend(ctx, RESET_MAILS, email);
  const user = await ctx.db.prisma.user.findUnique({ where: { email } });
  if (!user || user.identity !== null) return;
  const { url } = await createLink(ctx.db.prisma, { purpose: 'reset', userId: user.id }, ctx.clock.now(), baseUrl);
  // Not awaited: the mail server's time would give the account away.
  void mailLink(ctx, { kind: 'reset', to: email, language, url: invitation ? `${url}&${invitation.trim()}` : url });
}

export async function resetPassword(ctx: Context, token: string, password: string): Promise<void> {
  const link = await findLink(ctx, token, ['reset']);
  const passwordHash = await hashPassword(password);
  await ctx.db.transaction(async (tx) => {
    const user = await holdUser(tx, link.userId ?? '');
    await spendLink(tx.prisma, link);
    if (!mayBeGivenPassword(user, ctx.settings)) throw connectedRefusal(user.email);
    noteAudit(ctx, { actor: userActor(user), targetId: user.id });
    await shutOut(tx.prisma, user.id, { passwordHash, identity: null });
  });
}
