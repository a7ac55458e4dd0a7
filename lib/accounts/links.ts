import { hashToken, newBearerToken } from '@/lib/access/bearer-token';
import { roleOf } from '@/lib/access/caller';
import { isStopped } from '@/lib/access/settings-key';
import type { Link, LinkPurpose, Prisma } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { Role } from '@/policy/access';
import { DAY_MS, HOUR_MS, type Instant } from '@/policy/time';

/** A portal link lasts as long as its token, which is this long at most. */
export const LINK_LIFETIME_MS: Record<LinkPurpose, number> = {
  signIn: HOUR_MS,
  reset: HOUR_MS,
  signUp: HOUR_MS,
  invitation: 7 * DAY_MS,
  portal: 7 * DAY_MS,
};

type Draft = Pick<Link, 'purpose'> & Partial<Omit<Link, 'id' | 'hash' | 'createdAt'>>;
type Db = Prisma.TransactionClient;

export async function createLink(db: Db, draft: Draft, now: Instant, baseUrl: string): Promise<Link & { url: string }> {
  const { token, hash } = newBearerToken('link');
  const expiresAt = new Date(now + LINK_LIFETIME_MS[draft.purpose]);
  const link = await db.link.create({
    data: { id: newId('link', now), hash, createdAt: new Date(now), expiresAt, ...draft },
  });
  // A fragment is never sent to a server: no log or Referer holds it, and a mail scanner's GET cannot spend it.
  return { ...link, url: new URL(`/link#${token}`, baseUrl).href };
}

/** For an invitation or a portal link. */
export function roleGivenBy(link: Link): Role {
  return link.appId === null ? 'operator' : roleOf(link);
}

export async function isByDeveloper(db: Db, { makerUserId }: Link): Promise<boolean> {
  return makerUserId !== null && (await db.user.count({ where: { id: makerUserId, operator: false } })) > 0;
}

/** Whether one of these invitations comes from an operator or a production application, which no stranger can have. */
export async function isVouchedFor(db: Db, invitations: Prisma.LinkWhereInput): Promise<boolean> {
  const OR = [
    { makerUserId: null },
    { makerUser: { operator: true } },
    { application: { environment: 'production' } } as const,
  ];
  return (await db.link.findFirst({ where: { AND: invitations, OR } })) !== null;
}

const gone = (): Refusal => new Refusal('link-ended').at('token');

/** Finds a link that still works, and leaves it working. */
export async function findLink(
  ctx: Context,
  token: string,
  purposes?: LinkPurpose[],
  db: Db = ctx.db.prisma,
): Promise<Link> {
  const link = await db.link.findFirst({
    where: {
      hash: hashToken(token.trim()),
      purpose: purposes && { in: purposes },
      expiresAt: { gt: new Date(ctx.clock.now()) },
      OR: [{ appId: null }, { application: { deletedAt: null } }],
    },
    include: { token: true },
  });
  if (!link || isStopped(ctx.settings, link.token ?? link)) throw gone();
  return link;
}

/** Of several that spend a link at once, one succeeds. */
export async function spendLink(db: Db, { id }: Link): Promise<void> {
  const { count } = await db.link.deleteMany({ where: { id } });
  if (count === 0) throw gone();
}
