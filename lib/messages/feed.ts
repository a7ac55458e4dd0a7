import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { Message } from '@/lib/db/generated/client';
import { invalidIterator, type Page } from '@/lib/db/paging';
import { IteratorExpired } from '@/lib/errors';
import { readRetention } from '@/lib/retention/setting';

export type FeedRequest = { limit: number; iterator?: string; start: 'oldest' | 'now' };

const PAGE_BYTES = 16 * 1024 * 1024;

const SIZES = `
  select seq, coalesce(octet_length(payload), 0) as bytes from teslim.message
  where app_id = $1 and seq > $2 order by seq limit $3`;

// It walks past the old messages that pending deliveries still keep, and no further.
const FIRST_YOUNG = `
  select seq::float8 from teslim.message where app_id = $1 and seq > $2 and created_at + interval '0' >= $3 order by message.seq limit 1`;

/**
 * Where a reader stands. Numbers have no gaps, so one that is absent was deleted. But old messages go out of order,
 * and those that had gone before the reader began were never its own: of those up to `oldTo`, it is owed `oldLeft`.
 */
type Place = { seq: number; oldTo: number; oldLeft: number };

// It names its application: another's number would pass for a place here, and silently skip what lies before it.
function iteratorOf(appId: string, { seq, oldTo, oldLeft }: Place): string {
  return [appId, seq, ...(seq < oldTo ? [oldTo, oldLeft] : [])].join('.');
}

function placeOf(appId: string, iterator: string, lastSeq: number): Place {
  const [, owner, seq, oldTo = 0, oldLeft = 0] = /^(\w+)\.(\d+)(?:\.(\d+)\.(\d+))?$/.exec(iterator) ?? [];
  if (owner !== appId || Math.max(Number(seq), Number(oldTo)) > lastSeq) throw invalidIterator();
  return { seq: Number(seq), oldTo: Number(oldTo), oldLeft: Number(oldLeft) };
}

/** The place of a reader that is owed whatever is stored past `seq`, and forgives every gap up to `oldTo`. */
async function placeAt(ctx: Context, appId: string, seq: number, oldTo: number): Promise<Place> {
  const oldLeft =
    seq < oldTo ? await ctx.db.prisma.message.count({ where: { appId, seq: { gt: seq, lte: oldTo } } }) : 0;
  return { seq, oldTo, oldLeft };
}

/** The last number past `seq` that the retention may have reached. */
async function lastOld(ctx: Context, appId: string, seq: number, lastSeq: number): Promise<number> {
  const cutoff = new Date(Math.max(0, ctx.clock.now() - (await readRetention(ctx.db.sql))));
  const [young] = await ctx.db.sql<{ seq: number }>(FIRST_YOUNG, [appId, seq, cutoff]);
  return young ? Math.min(young.seq - 1, lastSeq) : lastSeq;
}

/** Messages in the order of their numbers. A number is held until its commit, so none appears behind a reader. */
export async function readFeed(
  ctx: Context,
  scope: Scope,
  { iterator, start, limit }: FeedRequest,
): Promise<Page<Message>> {
  const { prisma, sql } = ctx.db;
  const appId = scope.app.id;
  const lastSeq = Number((await prisma.numbering.findUnique({ where: { appId } }))?.lastSeq ?? 0);
  const from = iterator === undefined ? null : placeOf(appId, iterator, lastSeq);
  const seq = from?.seq ?? (start === 'now' ? lastSeq : 0);

  const sizes = await sql<{ seq: string; bytes: number }>(SIZES, [appId, seq, limit + 1]);
  let total = 0;
  const fitting = sizes.slice(0, limit).filter(({ bytes }) => (total += bytes) <= PAGE_BYTES);
  const done = fitting.length === sizes.length;
  const end = Math.max(Number(fitting.at(-1)?.seq ?? seq), done ? lastSeq : 0);
  const data = await prisma.message.findMany({ where: { appId, seq: { gt: seq, lte: end } }, orderBy: { seq: 'asc' } });

  const next = await placeAt(ctx, appId, end, from?.oldTo ?? (await lastOld(ctx, appId, end, lastSeq)));
  const owed = from ? from.oldLeft + Math.max(0, end - Math.max(seq, from.oldTo)) : 0;
  const missed = owed - data.length - next.oldLeft;
  if (from && missed > 0) {
    const oldTo = Math.max(from.oldTo, await lastOld(ctx, appId, end, lastSeq), end);
    const rest = await placeAt(ctx, appId, seq, oldTo);
    const allOwed = from.oldLeft + oldTo - Math.max(seq, from.oldTo);
    throw new IteratorExpired(allOwed - rest.oldLeft, iteratorOf(appId, rest));
  }
  return { data, iterator: iteratorOf(appId, next), prevIterator: null, done };
}
