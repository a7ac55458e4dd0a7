import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Message } from '@/lib/db/generated/client';
import { invalidIterator, type Page } from '@/lib/db/paging';

export type FeedRequest = { limit: number; iterator?: string; start: 'oldest' | 'now' };

const PAGE_BYTES = 16 * 1024 * 1024;

const SIZES = `
  select seq, coalesce(octet_length(payload), 0) as bytes from teslim.message
  where app_id = $1 and seq > $2 order by seq limit $3`;

// It names its application: another's number would pass for a place here, and silently skip what lies before it.
const prefixOf = (scope: Scope): string => `${scope.app.id}.`;

async function placeOf(ctx: Context, scope: Scope, { iterator, start }: FeedRequest): Promise<bigint> {
  const numbering = await ctx.db.prisma.numbering.findUnique({ where: { appId: scope.app.id } });
  const lastSeq = numbering?.lastSeq ?? 0n;
  if (iterator === undefined) return start === 'now' ? lastSeq : 0n;
  const digits = iterator.startsWith(prefixOf(scope)) ? iterator.slice(prefixOf(scope).length) : '';
  if (!/^\d+$/.test(digits) || BigInt(digits) > lastSeq) throw invalidIterator();
  return BigInt(digits);
}

/** Messages in the order of their numbers. A number is held until its commit, so none appears behind a reader. */
export async function readFeed(ctx: Context, scope: Scope, request: FeedRequest): Promise<Page<Message>> {
  const appId = scope.app.id;
  const place = await placeOf(ctx, scope, request);
  const sizes = await ctx.db.sql<{ seq: string; bytes: number }>(SIZES, [appId, String(place), request.limit + 1]);
  let total = 0;
  const fitting = sizes.slice(0, request.limit).filter(({ bytes }) => (total += bytes) <= PAGE_BYTES);
  const end = BigInt(fitting.at(-1)?.seq ?? place);
  return {
    data: await ctx.db.prisma.message.findMany({
      where: { appId, seq: { gt: place, lte: end } },
      orderBy: { seq: 'asc' },
    }),
    iterator: `${prefixOf(scope)}${end}`,
    prevIterator: null,
    done: fitting.length === sizes.length,
  };
}
