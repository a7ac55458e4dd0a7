import { encode } from 'next-auth/jwt';
import { sessionCookie } from '@/lib/access/session-cookie';
import { createUser } from '@/lib/accounts/create-user';
import { hashPassword } from '@/lib/accounts/password';
import { startSession } from '@/lib/accounts/sessions';
import { signInWithLink } from '@/lib/accounts/sign-in';
import type { Context } from '@/lib/context';
import type { Role } from '@/policy/access';

let count = 0;

type Options = { app?: { id: string }; email?: string; password?: string };

/** A user who is signed in. `as` is what `world.api` takes to call as them, from the portal at `url`. */
export async function addPerson({ ctx, url }: { ctx: Context; url: string }, role: Role | null, options: Options = {}) {
  const { app, password, email = `${role ?? 'person'}${++count}@example.com` } = options;
  const { prisma } = ctx.db;
  const now = ctx.clock.now();
  const { id } = await createUser(prisma, { email, passwordHash: password && (await hashPassword(password)) }, now);
  if (role === 'operator') await prisma.user.update({ where: { id }, data: { operator: true } });
  else if (role) {
    if (!app) throw new Error(`A ${role} needs an application.`);
    await prisma.member.create({
      data: { appId: app.id, userId: id, readOnly: role === 'read-only', createdAt: new Date(now) },
    });
  }
  return { id, email, ...(await holding({ ctx, url }, await startSession(prisma, id, now))) };
}

async function holding({ ctx, url }: { ctx: Context; url: string }, tokenId: string) {
  const { name, secret } = sessionCookie(ctx.settings);
  const value = await encode({ token: { sub: tokenId }, secret });
  return { cookie: { name, value }, as: { token: null, headers: { cookie: `${name}=${value}`, origin: url } } };
}

/** The browser that has followed a sign-in link or a portal link. */
export async function followLink(world: { ctx: Context; url: string }, link: { url: string }) {
  return holding(world, await signInWithLink(world.ctx, new URL(link.url).hash.slice(1)));
}
