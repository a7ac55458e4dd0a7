import { newBearerToken } from '@/lib/access/bearer-token';
import { actorOf } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Token } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { cappedExpiry, GUEST_NAME } from '@/policy/access';
import { pathInside } from '@/policy/entry';
import { makingAccess } from './granting';
import { createLink } from './links';

type Input = {
  readOnly: boolean;
  editsScripts: boolean;
  lifetimeMs: number;
  sessionId?: string | null;
  next?: string | null;
  language?: string | null;
  theme?: string | null;
  userName?: string | null;
  baseUrl: string;
};

/** A token for one application, and a link that hands it to a browser once. Both end together. */
export function createPortalAccess(ctx: Context, scope: Scope, input: Input): Promise<{ token: string; url: string }> {
  const next = input.next && pathInside(scope.app, input.next);
  if (input.next && !next) throw new Refusal('next-outside-application', { app: scope.app.id }).at('next');
  const now = ctx.clock.now();
  const { token, hash } = newBearerToken('tsl_portal');
  const wanted = new Date(now + input.lifetimeMs);
  const made = { id: newId('vis', now), createdBy: actorOf(scope.caller), createdAt: new Date(now) };
  return makingAccess(ctx, scope.caller, { kind: 'portal' }, async ({ prisma }, { maker, keyExpiresAt }) => {
    const { sessionId, readOnly, editsScripts, language, theme, userName } = input;
    const grant = { appId: scope.app.id, readOnly, expiresAt: cappedExpiry(wanted, keyExpiresAt) ?? wanted };
    await prisma.token.create({
      data: {
        ...made,
        ...maker,
        ...grant,
        kind: 'portal',
        hash,
        name: userName || GUEST_NAME,
        sessionId,
        editsScripts,
      },
    });
    const { url } = await createLink(prisma, { ...grant, purpose: 'portal', tokenId: made.id }, now, input.baseUrl);
    const changes = changesBetween(null, { ...grant, sessionId, userName }, [
      'readOnly',
      'sessionId',
      'userName',
      'expiresAt',
    ]);
    noteAudit(ctx, { appId: scope.app.id, targetId: made.id, changes });
    const link = new URL(url);
    for (const [name, value] of Object.entries({ next, language, theme }))
      if (value) link.searchParams.set(name, value);
    return { token, url: link.href };
  });
}

/** Those that have not expired, newest first. */
export function listPortalAccess(ctx: Context, { app }: Scope, request: PageRequest): Promise<Page<Token>> {
  const open = { appId: app.id, kind: 'portal', expiresAt: { gt: new Date(ctx.clock.now()) } } as const;
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.token.findMany({ where: { ...open, id: past }, orderBy: { id: order }, take }),
  );
}

export async function endPortalAccess(ctx: Context, { app }: Scope, id: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const { count } = await prisma.token.deleteMany({ where: { id, appId: app.id, kind: 'portal' } });
    if (count === 0) throw new Refusal('no-portal-link', { id });
  });
}

/** Ends an application's portal links and visits, or those with the given session ids, now or after a delay. */
export async function expirePortalAccess(
  ctx: Context,
  scope: Scope,
  delayMs: number,
  sessionIds: string[],
): Promise<void> {
  const expiresAt = new Date(ctx.clock.now() + delayMs);
  const visits = {
    appId: scope.app.id,
    expiresAt: { gt: expiresAt },
    kind: 'portal',
    sessionId: sessionIds.length > 0 ? { in: sessionIds } : undefined,
  } as const;
  await ctx.db.transaction(async ({ prisma }) => {
    await prisma.link.updateMany({ where: { appId: scope.app.id, token: visits }, data: { expiresAt } });
    await prisma.token.updateMany({ where: visits, data: { expiresAt } });
  });
}
