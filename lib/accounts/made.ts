import { type Maker, roleOf } from '@/lib/access/caller';
import type { Prisma } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { type AccessKind, mayMake } from '@/policy/access';

type Db = Prisma.TransactionClient;

/** Picks rows of both tables, tokens and links. */
export type Made = Pick<
  Prisma.TokenWhereInput & Prisma.LinkWhereInput,
  'id' | 'appId' | 'makerUserId' | 'makerKeyId' | 'makerSetting' | 'makerOperatorIds'
> & { OR?: Made[]; AND?: Made[] };

/** What a user is about to lose: the right to grant in one application, the operator's role, or the account. */
export type Loss = { userId: string } & ({ of: 'application'; appId: string } | { of: 'operator' | 'account' });

/** Those, what the keys among them made, and so on down. */
export async function withAllBelow(db: Db, roots: Made): Promise<Made> {
  const keysIn = async (made: Made): Promise<string[]> => {
    const keys = await db.token.findMany({ where: { AND: made, kind: 'key', appId: null }, select: { id: true } });
    return keys.map(({ id }) => id);
  };
  const keyIds: string[] = [];
  for (let level = await keysIn(roots); level.length > 0; level = await keysIn({ makerKeyId: { in: level } })) {
    keyIds.push(...level);
  }
  return { OR: [roots, { makerKeyId: { in: keyIds } }] };
}

export async function keyIsAmong(db: Db, { makerKeyId }: Maker, made: Made): Promise<boolean> {
  return makerKeyId !== null && (await db.token.count({ where: { id: makerKeyId, AND: made } })) > 0;
}

/** What the user made where the loss applies. */
export function ownWithin(loss: Loss): Made {
  const own = { makerUserId: loss.userId };
  return loss.of === 'application'
    ? { ...own, appId: loss.appId }
    : { OR: [own, { makerOperatorIds: { has: loss.userId } }] };
}

/** What the user made and could no longer make. */
export async function endingWith(db: Db, loss: Loss): Promise<Made> {
  const where = ownWithin(loss);
  if (loss.of === 'account') return where;
  const user = await db.user.findUniqueOrThrow({ where: { id: loss.userId }, include: { memberships: true } });
  const after = { kind: 'user', operator: user.operator && loss.of !== 'operator' };
  const roles = new Map(loss.of === 'operator' ? user.memberships.map((each) => [each.appId, roleOf(each)]) : []);
  const links = await db.link.findMany({ where });
  const own = [...(await db.token.findMany({ where })), ...links.map((link) => ({ ...link, kind: link.purpose }))];
  const ending = own.filter(
    ({ kind, appId, makerUserId }) => makerUserId !== loss.userId || !mayMake(after, roles.get(appId ?? ''), kind),
  );
  return { id: { in: ending.map(({ id }) => id) } };
}

export type MadeAccess = {
  id: string;
  kind: AccessKind;
  name: string;
  hint: string;
  appId: string | null;
  appName: string | null;
  makerKeyId: string | null;
  createdAt: Date;
  lastUsedAt: Date | null;
  expiresAt: Date | null;
};

/** Those and all below them, as far as they have not expired. */
export async function listMade(ctx: Context, roots: Made, request: PageRequest): Promise<Page<MadeAccess>> {
  const { prisma } = ctx.db;
  const made = await withAllBelow(prisma, roots);
  const ahead = { expiresAt: { gt: new Date(ctx.clock.now()) } };
  return readPage(
    { ...request, order: 'ascending' },
    ({ id }) => id,
    async ({ order, past, take }) => {
      const page = { orderBy: { id: order }, take, include: { application: true, user: true } } as const;
      const where = { AND: made, id: past };
      const tokens = await prisma.token.findMany({ ...page, where: { ...where, OR: [ahead, { expiresAt: null }] } });
      const links = await prisma.link.findMany({ ...page, where: { ...where, ...ahead } });
      const rows = [
        ...tokens.map((token) => ({ ...token, name: token.sessionId ?? token.name })),
        ...links.map((link) => ({
          ...link,
          kind: link.purpose as AccessKind,
          name: link.email,
          hint: '',
          lastUsedAt: null,
        })),
      ];
      return rows
        .sort((a, b) => (a.id < b.id === (order === 'asc') ? -1 : 1))
        .slice(0, take)
        .map((row) => ({ ...row, name: row.user?.email ?? row.name ?? '', appName: row.application?.name ?? null }));
    },
  );
}
