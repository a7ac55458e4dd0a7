import { findApplication } from '@/lib/access/find-application';
import type { ApplicationFields } from '@/lib/applications/create-application';
import type { Application } from '@/lib/base/db/generated/client';
import { checkUid, ID_FORM } from '@/lib/base/db/uid';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

/** The application that an import means, or null if it may be made. */
export async function findImported(ctx: Context, { id, uid }: ApplicationFields): Promise<Application | null> {
  const named = id ?? uid;
  if (!named) throw new Refusal('required').at('uid');
  const found = await findApplication(ctx, named);
  if (found) return found;
  if (id && uid) {
    const byUid = await findApplication(ctx, uid);
    // It came from Svix under another id, so it is another application: the same customer's in a test environment, say.
    if (byUid && !ID_FORM.test(byUid.id)) throw new Refusal('uid-taken', { thing: 'application', uid });
    if (byUid) return byUid;
  }
  if (id && (await ctx.db.prisma.application.count({ where: { id, deletedAt: { not: null } } })) > 0)
    throw new Refusal('import-being-deleted');
  checkUid(uid);
  return null;
}
