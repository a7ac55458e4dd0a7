import type { Transaction } from '@/lib/base/db/database';
import type { Application } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { OPERATIONAL_APP_ID } from '@/policy/operational';

/** For an operator's upserts. Every other lookup goes through a scope. */
export async function findApplication(ctx: Context, idOrUid: string): Promise<Application | null> {
  const found = await ctx.db.prisma.application.findMany({
    where: { deletedAt: null, OR: [{ id: idOrUid }, { uid: idOrUid }] },
  });
  return found.find(({ id }) => id === idOrUid) ?? found[0] ?? null;
}

// Not a lock on its row, which on a cluster would be one on every application, and need every node.
const LOCK = `select from pg_advisory_xact_lock(hashtextextended('teslim.application ' || $1, 0))`;

/**
 * The application as it is now. Every edit of it or of its endpoints starts here, so they take turns, and a check
 * (the count of endpoints, http in production) still holds at commit. Publishers and lanes do not wait for this lock.
 */
export async function lockApplication({ prisma, sql }: Transaction, id: string): Promise<Application> {
  await sql(LOCK, [id]);
  const app = await prisma.application.findUnique({ where: { id } });
  if (!app || (app.deletedAt && id !== OPERATIONAL_APP_ID)) throw new Refusal('no-application', { app: id });
  return app;
}
