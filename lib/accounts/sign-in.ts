import { makerOf } from '@/lib/access/caller';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { LOCK_TO_MAKE } from './granting';
import { findLink, spendLink } from './links';
import { signingIn, startSession } from './sessions';
import { holdUser } from './users';
import { type PasswordTry, verifyPassword } from './verify-password';

const wrongPassword = (): Refusal => new Refusal('wrong-password');

/** Returns the id for the cookie. */
export async function signInWithPassword(ctx: Context, attempt: PasswordTry): Promise<string> {
  const user = await verifyPassword(ctx, attempt);
  if (!user) throw wrongPassword();
  return signingIn(ctx, async ({ prisma, sql }) => {
    // A reset that commits while the old password is being hashed must shut this sign-in out too.
    const unchanged = 'select id from teslim.account where id = $1 and password_hash = $2 for no key update';
    if ((await sql(unchanged, [user.id, user.passwordHash])).length === 0) throw wrongPassword();
    return startSession(prisma, user.id, ctx.clock.now());
  });
}

/** Returns the id for the cookie. An invitation signs nobody in, since the inviter holds its link too. */
export function signInWithLink(ctx: Context, token: string): Promise<string> {
  return signingIn(ctx, async (tx) => {
    await tx.sql(LOCK_TO_MAKE);
    const link = await findLink(ctx, token, ['signIn', 'portal'], tx.prisma);
    const user = link.userId && (await holdUser(tx, link.userId));
    await spendLink(tx.prisma, link);
    if (link.tokenId) return link.tokenId;
    if (user) return startSession(tx.prisma, user.id, ctx.clock.now(), makerOf(link));
    throw new Error(`The link ${link.id} stands for nobody.`);
  });
}
