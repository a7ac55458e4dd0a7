import type { Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import type { Link, Prisma } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { createUser } from './create-user';
import { findLink, spendLink } from './links';
import { hashPassword } from './password';

/** For someone who has no account yet. The inviter holds the link too, so it never sets an existing one's password. */
export async function signUpByInvitation(ctx: Context, token: string, password: string): Promise<void> {
  const link = await findLink(ctx.db.prisma, token, ctx.clock.now(), ['invitation']);
  const user = { email: link.email ?? '', passwordHash: await hashPassword(password) };
  await ctx.db.transaction(async ({ prisma }) => {
    await spendLink(prisma, link);
    await grant(ctx, prisma, link, (await createUser(prisma, user, ctx.clock.now())).id);
  });
}

/** For someone who is signed in with the invited address. */
export async function acceptInvitation(ctx: Context, caller: Caller, token: string): Promise<void> {
  const link = await findLink(ctx.db.prisma, token, ctx.clock.now(), ['invitation']);
  if (caller.kind !== 'user' || caller.name !== link.email) {
    throw new Refusal('forbidden', `This invitation is for ${link.email}. Sign in with that address.`);
  }
  await ctx.db.transaction(async ({ prisma }) => {
    await spendLink(prisma, link);
    await grant(ctx, prisma, link, caller.id);
  });
}

async function grant(ctx: Context, db: Prisma.TransactionClient, link: Link, userId: string): Promise<void> {
  const { appId, readOnly } = link;
  if (appId === null) {
    await db.user.update({ where: { id: userId }, data: { operator: true } });
    return;
  }
  await db.member.upsert({
    where: { appId_userId: { appId, userId } },
    create: { appId, userId, readOnly, createdAt: new Date(ctx.clock.now()) },
    update: { readOnly },
  });
}
