import { createHash } from 'node:crypto';
import type { Scope } from '@/lib/access/scope';
import type { Message } from '@/lib/base/db/generated/client';
import { invalidIterator, type Page } from '@/lib/base/db/paging';
import { IteratorExpired } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { isApplicationOnHold } from '@/lib/engine/state/hold';
import { readRetention } from '@/lib/engine/state/read-retention';
import { type Instant, MINUTE_MS } from '@/policy/time';

export type FeedRequest = { limit: number; iterator?: string; start: 'oldest' | 'now' };

const PAGE_BYTES = 16 * 1024 * 1024;

const SIZES = `
  select seq, coalesce(octet_length(payload), 0) as bytes from teslim.message
  where app_id = $1 and seq > $2 and retracted_at is null order by seq limit $3`;

// It walks past the old messages that pending deliveries still keep, and no further.
const FIRST_YOUNG = `
  select seq::float8 from teslim.message where app_id = $1 and seq > $2 and created_at + interval '0' >= $3 order by message.seq limit 1`;

const FIRST_SINCE = `
  select min(seq)::float8 as seq from teslim.message where app_id = $1 and seq <= $2 and created_at >= $3`;

// A message is given its time a little before its number, and by any of several processes.
const TIME_SLACK_MS = MINUTE_MS;

/**
 * A restored backup, or a promoted replica that lagged, gives numbers out again. So an iterator says which message had
 * its number: its time, and a digest of its id. If that had already been deleted, it has the time of asking alone.
 */
type Witness = { at: Instant; digest: string };

/**
 * Where a reader stands. Numbers have no gaps, so one that is absent was deleted. But old messages go out of order,
 * and those that had gone before the reader began were never its own: of those up to `oldTo`, it is owed `oldLeft`.
 */
type Place = { seq: number; oldTo: number; oldLeft: number; witness?: Witness };

// It names its application: another's number would pass for a place here, and silently skip what lies before it.
function iteratorOf(appId: string, { seq, oldTo, oldLeft }: Place, witness: Witness): string {
  const place = [appId, seq, ...(seq < oldTo ? [oldTo, oldLeft] : [])].join('.');
  return seq > 0 ? `${place}-${witness.at}-${witness.digest}` : place;
}

function placeOf(appId: string, iterator: string, lastSeq: number): Place {
  const [, owner, seq, oldTo = 0, oldLeft = 0, at, digest] =
    /^(\w+)\.(\d{1,15})(?:\.(\d{1,15})\.(\d{1,15}))?(?:-(\d{1,14})-(\w+))?$/.exec(iterator) ?? [];
  const witness = digest ? { at: Number(at), digest } : undefined;
  if (owner !== appId || (!witness && Math.max(Number(seq), Number(oldTo)) > lastSeq)) throw invalidIterator();
  return { seq: Number(seq), oldTo: Number(oldTo), oldLeft: Number(oldLeft), witness };
}

function witnessOf({ id, createdAt }: Pick<Message, 'id' | 'createdAt'>): Witness {
  return { at: createdAt.getTime(), digest: createHash('sha256').update(id).digest('hex').slice(0, 8) };
}

async function findWitness(ctx: Context, appId: string, seq: number): Promise<Witness | null> {
  const message = await ctx.db.prisma.message.findFirst({
    where: { appId, seq },
    select: { id: true, createdAt: true },
  });
  return message && witnessOf(message);
}

async function witnessAt(ctx: Context, appId: string, seq: number): Promise<Witness> {
  return (await findWitness(ctx, appId, seq)) ?? { at: ctx.clock.now(), digest: 'gone' };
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

/** Refuses a place in a history that the database has lost. Whatever took over its numbers is younger than its witness. */
async function requireSameHistory(ctx: Context, appId: string, from: Place, lastSeq: number): Promise<void> {
  const { witness } = from;
  if (!witness) return;
  const found = (await findWitness(ctx, appId, from.seq)) ?? witness;
  if (Math.max(from.seq, from.oldTo) <= lastSeq && found.at === witness.at && found.digest === witness.digest) return;

  const since = new Date(witness.at - TIME_SLACK_MS);
  const [first] = await ctx.db.sql<{ seq: number | null }>(FIRST_SINCE, [appId, from.seq, since]);
  const seq = Math.min(from.seq, lastSeq, (first?.seq ?? Infinity) - 1);
  const wayOn = await placeAt(ctx, appId, seq, await lastOld(ctx, appId, seq, lastSeq));
  throw new IteratorExpired(0, iteratorOf(appId, wayOn, await witnessAt(ctx, appId, seq)));
}

/**
 * Messages in the order of their numbers. A number is locked until its commit, so none appears behind a reader.
 * Retracted ones are passed over, and under a hold a reader stays where it is.
 */
export async function readFeed(
  ctx: Context,
  scope: Scope,
  { iterator, start, limit }: FeedRequest,
): Promise<Page<Message>> {
  const { prisma, sql } = ctx.db;
  const appId = scope.app.id;
  const lastSeq = Number((await prisma.numbering.findFirst({ where: { appId } }))?.lastSeq ?? 0);
  const from = iterator === undefined ? null : placeOf(appId, iterator, lastSeq);
  if (from) await requireSameHistory(ctx, appId, from, lastSeq);
  const seq = from?.seq ?? (start === 'now' ? lastSeq : 0);

  const sizes = await sql<{ seq: string; bytes: number }>(SIZES, [appId, seq, limit + 1]);
  // Asked last, so that nothing which was published under a hold is among them.
  const onHold = await isApplicationOnHold(sql, appId);
  let total = 0;
  const fitting = sizes.slice(0, limit).filter(({ bytes }) => (total += bytes) <= PAGE_BYTES);
  const done = onHold || fitting.length === sizes.length;
  const end = onHold ? seq : Math.max(Number(fitting.at(-1)?.seq ?? seq), done ? lastSeq : 0);
  const page = { appId, seq: { gt: seq, lte: end } };
  const data = await prisma.message.findMany({ where: { ...page, retractedAt: null }, orderBy: { seq: 'asc' } });
  const stored = data.length === end - seq ? data.length : await prisma.message.count({ where: page });

  const next = await placeAt(ctx, appId, end, from?.oldTo ?? (await lastOld(ctx, appId, end, lastSeq)));
  const owed = from ? from.oldLeft + Math.max(0, end - Math.max(seq, from.oldTo)) : 0;
  const missed = owed - stored - next.oldLeft;
  if (from && missed > 0) {
    const oldTo = Math.max(from.oldTo, await lastOld(ctx, appId, end, lastSeq), end);
    const rest = await placeAt(ctx, appId, seq, oldTo);
    const allOwed = from.oldLeft + oldTo - Math.max(seq, from.oldTo);
    throw new IteratorExpired(
      allOwed - rest.oldLeft,
      iteratorOf(appId, rest, from.witness ?? (await witnessAt(ctx, appId, seq))),
    );
  }
  const last = data.at(-1);
  const known = last && Number(last.seq) === end ? witnessOf(last) : end === seq ? from?.witness : undefined;
  const witness = known ?? (await witnessAt(ctx, appId, end));
  return { data, iterator: iteratorOf(appId, next, witness), prevIterator: null, done };
}
