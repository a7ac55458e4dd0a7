import { actorOf, type Caller } from '@/lib/access/caller';
import { type RateLimit, spend } from '@/lib/access/rate-limit';
import { noteAudit } from '@/lib/audit/trail';
import type { Application, Link } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type AppRole, verifiesByMail } from '@/policy/access';
import { HOUR_MS } from '@/policy/time';
import type { Language } from '@/text/translator';
import { checkEmail } from './email';
import { makingAccess } from './granting';
import { OPEN_INVITATIONS, requireRoom } from './limits';
import { createLink } from './links';
import { mailLink } from './mail-link';

/** With open sign-up anyone can be a developer, and must not be able to use the operator's mail server for spam. */
export const INVITATIONS: RateLimit = { count: 30, windowMs: HOUR_MS, reason: 'rate-invitations' };

type Input = { email: string; language: Language; baseUrl: string } & (
  { app: Application; role: AppRole } | { app: null; role: 'operator'; readOnly: boolean }
);

export type Invitation = Link & { url: string | null; mailed: boolean };

/** Replaces any earlier invitation of that address to the same place. */
export async function invite(ctx: Context, caller: Caller, { app, role, ...input }: Input): Promise<Invitation> {
  const email = checkEmail(input.email);
  const appId = app?.id ?? null;
  const holdsRole = appId ? { memberships: { some: { appId } } } : { operator: true };
  if (await ctx.db.prisma.user.findFirst({ where: { email, ...holdsRole } })) {
    throw new Refusal(app ? 'already-member' : 'already-operator', { email }).at('email');
  }
  if (!caller.operator) await spend(ctx, INVITATIONS, caller.id);

  const readOnly = 'readOnly' in input ? input.readOnly : role === 'read-only';
  const same = { purpose: 'invitation', email, appId } as const;
  const now = ctx.clock.now();
  const link = await makingAccess(ctx, caller, { kind: 'invitation', appId }, async (tx, { maker }) => {
    const others = { ...same, email: { not: email }, expiresAt: { gt: new Date(now) } };
    if (appId) await requireRoom(tx, OPEN_INVITATIONS, appId, () => tx.prisma.link.count({ where: others }));
    await tx.prisma.link.deleteMany({ where: same });
    noteAudit(ctx, {
      changes: { email: { to: email }, role: { to: role }, ...(!app && { readOnly: { to: readOnly } }) },
    });
    return createLink(tx.prisma, { ...same, ...maker, readOnly }, now, input.baseUrl);
  });
  const named = { ...(app && { place: app.name }), ...(caller.kind === 'user' && { inviter: actorOf(caller) }) };
  const mail = { to: email, language: input.language, ...named, role, url: link.url };
  // A stranger who held the link could make an account under anyone's address.
  const url = verifiesByMail(ctx.settings) && !caller.operator ? null : link.url;
  return { ...link, url, mailed: await mailLink(ctx, { kind: 'invitation', ...mail }) };
}

/** Those that can still be accepted. */
export function listInvitations(ctx: Context, appId: string | null, request: PageRequest): Promise<Page<Link>> {
  const open = { appId, purpose: 'invitation', expiresAt: { gt: new Date(ctx.clock.now()) } } as const;
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.link.findMany({ where: { ...open, id: past }, orderBy: { id: order }, take }),
  );
}

export async function revokeInvitation(ctx: Context, appId: string | null, id: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const where = { id, appId, purpose: 'invitation' } as const;
    const link = await prisma.link.findFirst({ where });
    if (!link || (await prisma.link.deleteMany({ where })).count === 0) throw new Refusal('no-invitation', { id });
    noteAudit(ctx, { changes: { email: { from: link.email } } });
  });
}
