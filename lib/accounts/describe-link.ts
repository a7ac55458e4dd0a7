import type { LinkPurpose } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import type { Role } from '@/policy/access';
import { findLink, roleGivenBy } from './links';

export type LinkDescription = {
  purpose: LinkPurpose;
  email: string | null;
  hasAccount: boolean;
  appId: string | null;
  appName: string | null;
  role: Role | null;
  readOnly: boolean;
};

/** What following a link would do, for its landing page. */
export async function describeLink(ctx: Context, token: string): Promise<LinkDescription> {
  const { prisma } = ctx.db;
  const link = await findLink(ctx, token);
  const { purpose, appId, email, userId } = link;
  const app = appId ? await prisma.application.findUnique({ where: { id: appId } }) : null;
  const whom = email ? { email } : userId && { id: userId };
  const user = whom ? await prisma.user.findUnique({ where: whom }) : null;
  return {
    purpose,
    email: email ?? user?.email ?? null,
    hasAccount: user !== null,
    appId,
    appName: app?.name ?? null,
    role: appId || purpose === 'invitation' ? roleGivenBy(link) : null,
    readOnly: link.readOnly,
  };
}
