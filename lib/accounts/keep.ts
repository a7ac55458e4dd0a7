import type { Caller } from '@/lib/access/caller';
import type { Prisma } from '@/lib/db/generated/client';
import { refuserAt } from '@/lib/errors';
import { cappedExpiry } from '@/policy/access';
import { endingWith, keyIsAmong, type Loss, type Made, ownWithin, withAllBelow } from './made';

type Db = Prisma.TransactionClient;

/** Who becomes the maker of what is kept. */
export type Heir = Pick<Caller, 'maker' | 'keyExpiresAt'>;

const refuse = refuserAt(['keep']);

async function findNamed(db: Db, made: Made, ids: string[]): Promise<{ id: string; expiresAt: Date | null }[]> {
  const query = { where: { AND: made, id: { in: ids } }, select: { id: true, expiresAt: true } } as const;
  return [...(await db.token.findMany(query)), ...(await db.link.findMany(query))];
}

/** Refuses an id that is not among `roots` or below them. */
export async function requireMade(db: Db, roots: Made, keep: string[]): Promise<void> {
  const found = await findNamed(db, await withAllBelow(db, roots), keep);
  const stray = keep.find((id) => !found.some((each) => each.id === id));
  if (stray !== undefined) refuse('keep-not-theirs', { id: stray });
}

/** Gives a new maker to what `keep` names among `roots` or below them. A key takes along what it made. */
export async function handOver(db: Db, roots: Made, keep: string[], { maker, keyExpiresAt }: Heir): Promise<void> {
  const named = await findNamed(db, await withAllBelow(db, roots), keep);
  const longer = named.find(({ expiresAt }) => cappedExpiry(expiresAt, keyExpiresAt) !== expiresAt);
  if (longer) refuse('keep-outlives', { id: longer.id });
  const kept = { id: { in: named.map(({ id }) => id) } };
  const keptAndBelow = await withAllBelow(db, kept);
  if (await keyIsAmong(db, maker, keptAndBelow)) refuse('keep-own-key');

  for (const change of [
    { where: keptAndBelow, data: { makerSetting: maker.makerSetting } },
    { where: kept, data: maker },
  ]) {
    await db.token.updateMany(change);
    await db.link.updateMany(change);
  }
}

/** Ends what a user made and could no longer make, but for what `keep` names, which passes to the caller. */
export async function endWhatTheyMade(db: Db, loss: Loss, keep: string[], caller: Caller): Promise<void> {
  await requireMade(db, ownWithin(loss), keep);
  const ending = await endingWith(db, loss);
  if (keep.length > 0 && (await keyIsAmong(db, caller.maker, await withAllBelow(db, ending)))) {
    refuse('keep-needs-heir');
  }
  await handOver(db, ending, keep, caller);
  // The foreign keys take along what these made.
  const where = { AND: ending, id: { notIn: keep } };
  await db.link.deleteMany({ where });
  await db.token.deleteMany({ where });
}
