import { noteUnchanged } from '@/lib/audit/trail';
import type { CatalogWarning } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';

/** The latest first. Another process may have missed a type for some seconds after it was added. */
export async function listWarnings({ db: { prisma } }: Context): Promise<CatalogWarning[]> {
  const warnings = await prisma.catalogWarning.findMany({ orderBy: [{ lastAt: 'desc' }, { id: 'asc' }] });
  const where = { name: { in: warnings.map(({ eventType }) => eventType) } };
  const known = new Set((await prisma.eventType.findMany({ where, select: { name: true } })).map(({ name }) => name));
  return warnings.filter(({ reason, eventType }) => known.has(eventType) !== (reason === 'no-event-type'));
}

/** It comes back with the next message that deserves it. */
export async function dismissWarning(ctx: Context, id: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const { count } = await prisma.catalogWarning.deleteMany({ where: { id } });
    if (count === 0) noteUnchanged(ctx);
  });
}
