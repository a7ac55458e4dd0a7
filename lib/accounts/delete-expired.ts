import type { Context } from '@/lib/context';

/** Expired keys stay, so that their owners can see why they stopped working. */
export async function deleteExpiredAccess(ctx: Context): Promise<void> {
  const { prisma } = ctx.db;
  const past = { lte: new Date(ctx.clock.now()) };
  await prisma.link.deleteMany({ where: { expiresAt: past } });
  await prisma.token.deleteMany({ where: { kind: { not: 'key' }, expiresAt: past } });
  await prisma.rateWindow.deleteMany({ where: { endsAt: past } });
}
