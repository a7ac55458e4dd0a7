import { type Caller, COMMAND } from '@/lib/access/caller';
import { noteAudit } from '@/lib/audit/trail';
import type { Prisma } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkEmail } from './email';
import { makingAccess } from './granting';
import { createLink } from './links';
import { keyIsAmong, ownWithin, withAllBelow } from './made';

/** Without `email`, for the first operator, read-only ones last. `next` is the path where it leads. */
type Input = { email?: string; baseUrl: string; next?: string };

export async function createSignInLink(
  ctx: Context,
  { email, baseUrl, next }: Input,
  caller = COMMAND,
): Promise<string> {
  const where = email === undefined ? { operator: true } : { email: checkEmail(email) };
  const link = await makingAccess(ctx, caller, { kind: 'signIn' }, async ({ prisma }, current) => {
    const user = await prisma.user.findFirst({ where, orderBy: [{ readOnly: 'asc' }, { id: 'asc' }] });
    if (!user) throw email ? new Refusal('no-account', { email }) : new Refusal('no-operator');
    // Otherwise someone whom the provider has disabled could renew their own sign-in for ever.
    if (user.identity !== null && (await actsFor(prisma, current, user.id))) {
      throw new Refusal('own-sign-in-link', { email: user.email });
    }
    noteAudit(ctx, { targetId: user.id, changes: { email: { to: user.email } } });
    return createLink(prisma, { purpose: 'signIn', userId: user.id, ...current.maker }, ctx.clock.now(), baseUrl);
  });
  const url = new URL(link.url);
  if (next) url.searchParams.set('next', next);
  return url.href;
}

async function actsFor(db: Prisma.TransactionClient, { id, maker }: Caller, userId: string): Promise<boolean> {
  if (id === userId || maker.makerOperatorIds.includes(userId)) return true;
  return keyIsAmong(db, maker, await withAllBelow(db, ownWithin({ of: 'account', userId })));
}
