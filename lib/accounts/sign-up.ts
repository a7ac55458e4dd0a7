import { type RateLimit, spend } from '@/lib/access/rate-limit';
import { insertApplication } from '@/lib/applications/create-application';
import type { Context } from '@/lib/context';
import type { Prisma, User } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { HOUR_MS } from '@/policy/time';
import { createUser, type NewUser } from './create-user';
import { checkEmail } from './email';
import { hashPassword } from './password';

export const SIGN_UPS: RateLimit = { count: 20, windowMs: HOUR_MS, what: 'sign-ups per address an hour' };

type Input = { email: string; password: string; appName?: string; address: string };

export async function signUp(ctx: Context, { password, appName, address, ...input }: Input): Promise<void> {
  if (ctx.settings.signup !== 'open') throw new Refusal('forbidden', 'Accounts here are by invitation.');
  const email = checkEmail(input.email);
  await spend(ctx, SIGN_UPS, address);
  const passwordHash = await hashPassword(password);
  await ctx.db.transaction(({ prisma }) => createUserWithSandbox(ctx, prisma, { email, passwordHash }, appName));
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
