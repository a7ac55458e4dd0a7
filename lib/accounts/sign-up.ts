import { type RateLimit, spend } from '@/lib/access/rate-limit';
import { insertApplication } from '@/lib/applications/create-application';
import { noteAudit } from '@/lib/audit/trail';
import { userActor } from '@/lib/audit/write-entry';
import type { Transaction } from '@/lib/base/db/database';
import type { Prisma, User } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { verifiesByMail } from '@/policy/access';
import { DAY_MS, HOUR_MS } from '@/policy/time';
import { createUser, type NewUser } from './create-user';
import { checkEmail } from './email';
import { requireRoom, UNVERIFIED_ACCOUNTS } from './limits';
import { createLink, findLink, spendLink } from './links';
import { type LinkRequest, mailLink } from './mail-link';
import { hashPassword } from './password';

const STRANGERS_HOUR = { windowMs: HOUR_MS, ofStrangers: true } as const;
export const SIGN_UPS: RateLimit = { count: 20, reason: 'rate-sign-ups', ...STRANGERS_HOUR };
export const SIGN_UP_MAILS: RateLimit = { count: 5, reason: 'rate-sign-up-mails', ...STRANGERS_HOUR };
export const ALL_SIGN_UP_MAILS: RateLimit = { count: 1000, windowMs: HOUR_MS, reason: 'rate-all-sign-up-mails' };
export const NEWCOMERS: RateLimit = { count: 1000, windowMs: DAY_MS, reason: 'rate-newcomers' };

function requireOpen({ settings }: Context): void {
  if (settings.signup !== 'open') throw new Refusal('by-invitation');
}

/** Answers the same whether or not the address has an account. Only its mailbox learns which. */
export async function requestSignUp(
  ctx: Context,
  { language, address, baseUrl, ...input }: LinkRequest,
): Promise<void> {
  requireOpen(ctx);
  if (!verifiesByMail(ctx.settings)) throw new Refusal('no-sign-up-mail');
  const email = checkEmail(input.email);
  await spend(ctx, SIGN_UPS, address);
  await spend(ctx, SIGN_UP_MAILS, email);
  await spend(ctx, ALL_SIGN_UP_MAILS, '');
  const { prisma } = ctx.db;
  const { url } = await createLink(prisma, { purpose: 'signUp', email }, ctx.clock.now(), baseUrl);
  const taken = await prisma.user.findUnique({ where: { email } });
  const mail = taken
    ? ({ kind: 'hasAccount', url: new URL('/sign-in', baseUrl).href } as const)
    : ({ kind: 'signUp', url } as const);
  void mailLink(ctx, { to: email, language, ...mail });
}

/** `token` is the mailed link's. */
type Input = { email: string; password: string; appName?: string; token?: string; address: string };

export async function signUp(ctx: Context, { password, appName, token, address, ...input }: Input): Promise<void> {
  requireOpen(ctx);
  const email = checkEmail(input.email);
  const link = token === undefined ? null : await findLink(ctx, token, ['signUp']);
  if (link && link.email !== email) throw new Refusal('not-linked-address').at('email');
  if (!link && verifiesByMail(ctx.settings)) {
    throw new Refusal('sign-up-link-needed').at('token');
  }
  if (!link) await spend(ctx, SIGN_UPS, address);
  const user = { email, passwordHash: await hashPassword(password), verified: link !== null };
  await ctx.db.transaction(async (tx) => {
    if (link) await spendLink(tx.prisma, link);
    await countNewcomer(ctx, tx, user.verified);
    const made = await createUserWithSandbox(ctx, tx.prisma, user, appName);
    noteAudit(ctx, { actor: userActor(made), targetId: made.id });
  });
}

/** For each account that a stranger can make, in the transaction that makes it, so that a refused one does not count. */
export async function countNewcomer(ctx: Context, tx: Transaction, verified: boolean): Promise<void> {
  await spend(ctx, NEWCOMERS, '', tx.sql);
  if (verified || ctx.settings.signup !== 'open') return;
  const where = { verified: false, memberships: { none: { application: { environment: 'production' } } } } as const;
  await requireRoom(tx, UNVERIFIED_ACCOUNTS, '', () => tx.prisma.user.count({ where }));
}

export async function createUserWithSandbox(
  ctx: Context,
  db: Prisma.TransactionClient,
  newUser: NewUser,
  appName?: string,
): Promise<User> {
  const user = await createUser(db, newUser, ctx.clock.now());
  const app = await insertApplication(ctx, db, { name: appName || user.email, environment: 'sandbox' });
  await db.member.create({ data: { appId: app.id, userId: user.id, readOnly: false, createdAt: user.createdAt } });
  return user;
}
