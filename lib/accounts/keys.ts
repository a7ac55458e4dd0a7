import { newBearerToken } from '@/lib/access/bearer-token';
import { actorOf, type Caller, makerOf } from '@/lib/access/caller';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Prisma, Token } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { cappedExpiry, type KeyScope } from '@/policy/access';
import { endingAccess, makingAccess } from './granting';
import { handOver, keptChange, requireMade } from './keep';
import { requireRoom, TOKENS } from './limits';
import { keyIsAmong, type Made, withAllBelow } from './made';

const HINT_LENGTH = 4;

/** With `appId`, a token for that application; without, an operator's key, which `scopes` and `keyAppId` narrow. */
type Input = {
  name: string;
  appId?: string | null;
  readOnly?: boolean;
  expiresAt?: Date | null;
  scopes?: KeyScope[];
  keyAppId?: string;
};

/** The only moment at which the token itself is known. */
export async function createKey(ctx: Context, caller: Caller, input: Input): Promise<Token & { token: string }> {
  const now = ctx.clock.now();
  const { name, appId, readOnly, scopes, keyAppId, expiresAt = null } = input;
  if (keyAppId && scopes?.includes('metrics')) throw new Refusal('metrics-of-all').at('scopes');
  if (expiresAt && expiresAt.getTime() <= now) throw new Refusal('time-passed').at('expiresAt');
  const { token, hash } = newBearerToken(appId ? 'tsl_app' : 'tsl_op');
  const made = { id: newId('key', now), createdBy: actorOf(caller), createdAt: new Date(now) };
  return makingAccess(ctx, caller, { kind: 'key', appId }, async (tx, { maker, keyExpiresAt }) => {
    if (appId) await requireRoom(tx, TOKENS, appId, () => tx.prisma.token.count({ where: { appId, kind: 'key' } }));
    const grant = { appId, readOnly, scopes, keyAppId, expiresAt: cappedExpiry(expiresAt, keyExpiresAt) };
    const given = { ...grant, name, appId: keyAppId };
    noteAudit(ctx, { changes: changesBetween(null, given, ['name', 'readOnly', 'scopes', 'appId', 'expiresAt']) });
    const row = await tx.prisma.token.create({
      data: { ...made, ...maker, ...grant, kind: 'key', hash, hint: token.slice(-HINT_LENGTH), name },
    });
    return { ...row, token };
  });
}

export function listKeys(ctx: Context, appId: string | null, request: PageRequest): Promise<Page<Token>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.token.findMany({ where: { appId, kind: 'key', id: past }, orderBy: { id: order }, take }),
  );
}

export async function revokeToken(ctx: Context, appId: string, id: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const where = { id, appId, kind: 'key' } as const;
    const token = await prisma.token.findFirst({ where });
    if (!token || (await prisma.token.deleteMany({ where })).count === 0) throw new Refusal('no-token', { id });
    noteAudit(ctx, { changes: { name: { from: token.name } } });
  });
}

async function findKey(db: Prisma.TransactionClient, id: string): Promise<Token> {
  const key = await db.token.findFirst({ where: { id, appId: null, kind: 'key' } });
  if (!key) throw new Refusal('no-key', { id });
  return key;
}

/** The id `settings` stands for TESLIM_API_KEY, with every value that it has had. */
export async function madeByKey(db: Prisma.TransactionClient, id: string): Promise<Made> {
  return id === 'settings' ? { makerSetting: { not: null } } : { makerKeyId: (await findKey(db, id)).id };
}

/** Ends an operator key with all that it made, but for what `keep` names. */
export function revokeKey(ctx: Context, caller: Caller, id: string, keep: string[]): Promise<void> {
  return endingAccess(ctx, caller, null, async ({ prisma }, current) => {
    const key = await findKey(prisma, id);
    await requireMade(prisma, { makerKeyId: id }, keep);
    // A key that replaces itself, or is replaced by one that it made, leaves what is kept to its own maker.
    const endsToo = await keyIsAmong(prisma, current.maker, await withAllBelow(prisma, { id }));
    await handOver(prisma, { makerKeyId: id }, keep, endsToo ? { maker: makerOf(key), keyExpiresAt: null } : current);
    await prisma.token.deleteMany({ where: { id } });
    noteAudit(ctx, { changes: { name: { from: key.name }, ...keptChange(keep) } });
  });
}

/** Makes the caller the maker of some of what a key made, and ends nothing. */
export function keepFromKey(ctx: Context, caller: Caller, id: string, keep: string[]): Promise<void> {
  return endingAccess(ctx, caller, null, async ({ prisma }, current) => {
    const made = await madeByKey(prisma, id);
    await requireMade(prisma, made, keep);
    // Such a call would change nothing, and whoever made it would go on to change the setting.
    const { makerSetting } = current.maker;
    const named = { where: { id: { in: keep }, makerSetting } };
    if (id === 'settings' && makerSetting && (await prisma.token.count(named)) + (await prisma.link.count(named)) > 0) {
      throw new Refusal('keep-same-setting').at('keep');
    }
    await handOver(prisma, made, keep, current);
  });
}
