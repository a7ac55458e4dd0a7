import type { Transaction } from '@/lib/base/db/database';
import { isUniqueViolation } from '@/lib/base/db/faults';
import type { User } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { createUser } from './create-user';
import { checkEmail, normalEmail } from './email';
import { isVouchedFor } from './links';
import { signingIn, startSession } from './sessions';
import { shutOut } from './shut-out';
import { countNewcomer, createUserWithSandbox } from './sign-up';
import { holdUser } from './users';

/** What an OIDC provider vouches for. */
export type Identity = { issuer: string; subject: string; email?: string; emailVerified?: boolean };

const keyOf = ({ issuer, subject }: Identity): string => `${issuer} ${subject}`;

/** Whether the account is connected to that provider, and not to an earlier one. */
export function isConnectedTo({ identity }: User, issuer: string): boolean {
  const bare = (url: string): string => url.replace(/\/+$/, '');
  return identity !== null && bare(identity.split(' ')[0] ?? '') === bare(issuer);
}

async function enter(ctx: Context, { prisma }: Transaction, user: User, identity: Identity): Promise<string> {
  if (!user.verified && identity.emailVerified && normalEmail(identity.email ?? '') === user.email) {
    await prisma.user.update({ where: { id: user.id }, data: { verified: true } });
  }
  return startSession(prisma, user.id, ctx.clock.now());
}

/** Returns the id for the cookie. An address that has an account is refused: only its owner can connect an identity. */
export function signInWithIdentity(ctx: Context, identity: Identity): Promise<string> {
  return signingIn(ctx, async (tx) => {
    const known = await tx.prisma.user.findUnique({ where: { identity: keyOf(identity) } });
    return enter(ctx, tx, known ? await holdUser(tx, known.id) : await admit(ctx, tx, identity), identity);
  });
}

async function admit(ctx: Context, tx: Transaction, identity: Identity): Promise<User> {
  // Some providers never send `email_verified`. That is safe here, where an address by itself opens nothing.
  if (!identity.email || identity.emailVerified === false) {
    throw new Refusal('provider-unverified');
  }
  const now = ctx.clock.now();
  const user = {
    email: checkEmail(identity.email),
    identity: keyOf(identity),
    verified: identity.emailVerified ?? false,
  };
  const invitations = { purpose: 'invitation', email: user.email, expiresAt: { gt: new Date(now) } } as const;
  const invited = await tx.prisma.link.findFirst({ where: invitations });
  if (!(await isVouchedFor(tx.prisma, invitations))) await countNewcomer(ctx, tx, user.verified);
  if (!invited && ctx.settings.signup === 'open') return createUserWithSandbox(ctx, tx.prisma, user);
  // The account starts empty: it is the invitation's link that gives it a role.
  const created = await createUser(tx.prisma, user, now);
  if (!invited) throw new Refusal('by-invitation');
  return created;
}

/** Makes an identity the only way into the account of a user who is signed in now. Returns the id for a new cookie. */
export async function connectIdentity(ctx: Context, userId: string, identity: Identity): Promise<string> {
  try {
    return await signingIn(ctx, async (tx) => {
      const user = await holdUser(tx, userId);
      // Otherwise someone whom the provider has disabled could swap in another identity of theirs.
      if (isConnectedTo(user, identity.issuer) && user.identity !== keyOf(identity)) {
        throw new Refusal('other-identity');
      }
      await shutOut(tx.prisma, userId, { passwordHash: null, identity: keyOf(identity) });
      return enter(ctx, tx, user, identity);
    });
  } catch (error) {
    throw isUniqueViolation(error) ? new Refusal('identity-taken') : error;
  }
}
