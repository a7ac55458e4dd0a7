import { newBearerToken } from '@/lib/access/bearer-token';
import { actorOf, type Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import type { Token } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { Refusal } from '@/lib/errors';
import { newId } from '@/lib/ids';

const HINT_LENGTH = 4;

/** With `appId`, a token for that application; without, an operator's key. */
type Input = { name: string; appId?: string | null; readOnly?: boolean; expiresAt?: Date | null };

/** The only moment at which the token itself is known. */
export async function createKey(ctx: Context, caller: Caller, input: Input): Promise<Token & { token: string }> {
  const now = ctx.clock.now();
  const { name, appId, readOnly, expiresAt } = input;
  if (expiresAt && expiresAt.getTime() <= now) throw new Refusal('invalid', 'That time has passed.', ['expiresAt']);
  const { token, hash } = newBearerToken(appId ? 'tsl_app' : 'tsl_op');
  const made = { id: newId('key', now), createdBy: actorOf(caller), createdAt: new Date(now) };
  const row = await ctx.db.prisma.token.create({
    data: { ...made, kind: 'key', hash, hint: token.slice(-HINT_LENGTH), name, appId, readOnly, expiresAt },
  });
  return { ...row, token };
}

export function listKeys(ctx: Context, appId: string | null, request: PageRequest): Promise<Page<Token>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.token.findMany({ where: { appId, kind: 'key', id: past }, orderBy: { id: order }, take }),
  );
}

export async function revokeKey(ctx: Context, appId: string | null, id: string): Promise<void> {
  const { count } = await ctx.db.prisma.token.deleteMany({ where: { id, appId, kind: 'key' } });
  if (count === 0) throw new Refusal('not-found', `There is no ${appId ? 'token' : 'key'} "${id}".`);
}
