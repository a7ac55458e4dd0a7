import { NO_MAKER } from '@/lib/access/caller';
import { findCallerIn } from '@/lib/access/find-caller';
import { noteAudit, noteUnchanged } from '@/lib/audit/trail';
import { auditActorOf } from '@/lib/audit/write-entry';
import type { Transaction } from '@/lib/base/db/database';
import type { Prisma } from '@/lib/base/db/generated/client';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { DAY_MS, type Instant } from '@/policy/time';

export const SESSION_LIFETIME_MS = 30 * DAY_MS;

/** One more ends the oldest. */
export const SESSIONS_PER_ACCOUNT = 100;

/** Returns the id that the cookie holds. `maker` is that of the link that begins it. The account must be held. */
export async function startSession(
  db: Prisma.TransactionClient,
  userId: string,
  now: Instant,
  maker = NO_MAKER,
): Promise<string> {
  const times = { createdAt: new Date(now), expiresAt: new Date(now + SESSION_LIFETIME_MS) };
  const oldest = await db.token.findMany({
    where: { userId },
    orderBy: { id: 'desc' },
    skip: SESSIONS_PER_ACCOUNT - 1,
  });
  await db.token.deleteMany({ where: { id: { in: oldest.map(({ id }) => id) } } });
  const { id } = await db.token.create({
    data: { id: newId('ses', now), kind: 'session', name: '', userId, ...times, ...maker },
  });
  return id;
}

/** Names whoever a token lets in as the actor of the call's entry. A visit by a portal link is its application's. */
async function noteHolder(ctx: Context, { sql }: Transaction, tokenId: string): Promise<void> {
  const caller = await findCallerIn(ctx, sql, tokenId);
  if (!caller) return noteUnchanged(ctx);
  const [appId = null] = caller.kind === 'user' ? [] : caller.roles.keys();
  noteAudit(ctx, { actor: auditActorOf(caller), appId, targetId: caller.id });
}

/** Ends a user's sign-in or a portal visit. A copy of its cookie stops working too. */
export async function endSession(ctx: Context, tokenId: string): Promise<void> {
  await ctx.db.transaction(async (tx) => {
    await noteHolder(ctx, tx, tokenId);
    await tx.prisma.token.deleteMany({ where: { id: tokenId, kind: { not: 'key' } } });
  });
}

/** The transaction in which `begin` gives the id for a cookie. */
export function signingIn(ctx: Context, begin: (tx: Transaction) => Promise<string>): Promise<string> {
  return ctx.db.transaction(async (tx) => {
    const tokenId = await begin(tx);
    await noteHolder(ctx, tx, tokenId);
    return tokenId;
  });
}
