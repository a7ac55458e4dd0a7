import type { Context } from '@/lib/context';
import { isUniqueViolation } from '@/lib/db/faults';
import type { Prisma, User } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { createUser } from './create-user';
import { checkEmail } from './email';
import { startSession } from './sessions';
import { createUserWithSandbox } from './sign-up';

/** What an OIDC provider vouches for. */
export type Identity = { issuer: string; subject: string; email?: string; emailVerified?: boolean };

const keyOf = ({ issuer, subject }: Identity): string => `${issuer} ${subject}`;

/** Returns the id for the cookie. An address that has an account is refused: only its owner can connect an identity. */
export function signInWithIdentity(ctx: Context, identity: Identity): Promise<string> {
  return ctx.db.transaction(async ({ prisma }) => {
    const known = await prisma.user.findUnique({ where: { identity: keyOf(identity) } });
    return startSession(prisma, (known ?? (await admit(ctx, prisma, identity))).id, ctx.clock.now());
  });
}

async function admit(ctx: Context, db: Prisma.TransactionClient, identity: Identity): Promise<User> {
  // Some providers never send `email_verified`. That is safe here, where an address by itself opens nothing.
  if (!identity.email || identity.emailVerified === false) {
    throw new Refusal('invalid', 'The provider gave no verified e-mail address.');
  }
  const now = ctx.clock.now();
  const user = { email: checkEmail(identity.email), identity: keyOf(identity) };
  const invited = await db.link.findFirst({
    where: { purpose: 'invitation', email: user.email, expiresAt: { gt: new Date(now) } },
  });
  if (!invited && ctx.settings.signup === 'open') return createUserWithSandbox(ctx, db, user);
  // The account starts empty: it is the invitation's link that gives it a role.
  const created = await createUser(db, user, now);
  if (!invited) throw new Refusal('forbidden', 'Accounts here are by invitation.');
  return created;
}

/** Lets an identity sign in as a user who is signed in now. */
export async function connectIdentity(ctx: Context, userId: string, identity: Identity): Promise<void> {
  try {
    await ctx.db.prisma.user.update({ where: { id: userId }, data: { identity: keyOf(identity) } });
  } catch (error) {
    throw isUniqueViolation(error) ? new Refusal('conflict', 'That identity belongs to another account.') : error;
  }
}
