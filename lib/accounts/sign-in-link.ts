import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/errors';
import { checkEmail } from './email';
import { createLink } from './links';

/** Without `email`, for the first operator. `next` is the path where it leads. */
type Input = { email?: string; baseUrl: string; next?: string };

export async function createSignInLink(ctx: Context, { email, baseUrl, next }: Input): Promise<string> {
  const where = email === undefined ? { operator: true } : { email: checkEmail(email) };
  const user = await ctx.db.prisma.user.findFirst({ where, orderBy: { id: 'asc' } });
  if (!user) throw new Refusal('not-found', email ? `${email} has no account.` : 'There is no operator yet.');
  const link = await createLink(ctx.db.prisma, { purpose: 'signIn', userId: user.id }, ctx.clock.now(), baseUrl);
  const url = new URL(link.url);
  if (next) url.searchParams.set('next', next);
  return url.href;
}
