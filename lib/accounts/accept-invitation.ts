import type { Caller } from '@/lib/access/caller';
import { noteAudit } from '@/lib/audit/trail';
import { userActor } from '@/lib/audit/write-entry';
import type { Transaction } from '@/lib/base/db/database';
import type { Link } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { verifiesByMail } from '@/policy/access';
import { createUser } from './create-user';
import { MEMBERS, requireRoom } from './limits';
import { findLink, isByDeveloper, isVouchedFor, roleGivenBy, spendLink } from './links';
import { hashPassword } from './password';
import { countNewcomer } from './sign-up';

/** For someone who has no account yet. The inviter holds the link too, so it never sets an existing one's password. */
export async function signUpByInvitation(ctx: Context, token: string, password: string): Promise<void> {
  const link = await findLink(ctx, token, ['invitation']);
  const passwordHash = await hashPassword(password);
  await ctx.db.transaction(async (tx) => {
    const vouchedFor = await isVouchedFor(tx.prisma, { id: link.id });
    await spendLink(tx.prisma, link);
    const verified = !(await isByDeveloper(tx.prisma, link)) || verifiesByMail(ctx.settings);
    if (!vouchedFor) await countNewcomer(ctx, tx, verified);
    const user = await createUser(tx.prisma, { email: link.email ?? '', passwordHash, verified }, ctx.clock.now());
    noteAudit(ctx, { actor: userActor(user) });
    await grant(ctx, tx, link, user.id);
  });
}

/** For someone who is signed in with the invited address. */
export async function acceptInvitation(ctx: Context, caller: Caller, token: string): Promise<void> {
  const link = await findLink(ctx, token, ['invitation']);
  if (caller.kind !== 'user' || caller.name !== link.email) {
    throw new Refusal('invitation-for-another', { email: link.email ?? '' });
  }
  await ctx.db.transaction(async (tx) => {
    await spendLink(tx.prisma, link);
    await grant(ctx, tx, link, caller.id);
  });
}

async function grant(ctx: Context, tx: Transaction, link: Link, userId: string): Promise<void> {
  const { appId, readOnly } = link;
  const changes = { role: { to: roleGivenBy(link) }, ...(appId === null && { readOnly: { to: readOnly } }) };
  noteAudit(ctx, { appId, targetId: link.id, readers: appId ? 'granters' : 'operators', changes });
  const { user, member } = tx.prisma;
  if (appId === null) {
    // It makes no operator read-only, which has to end what they made.
    await user.updateMany({ where: { id: userId, operator: false }, data: { operator: true, readOnly } });
    return;
  }
  await requireRoom(tx, MEMBERS, appId, () => member.count({ where: { appId, userId: { not: userId } } }));
  // It changes no member's role: a demotion has to end what they made.
  const data = { appId, userId, readOnly, createdAt: new Date(ctx.clock.now()) };
  await member.createMany({ data, skipDuplicates: true });
}
