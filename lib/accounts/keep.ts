import { type Caller, type Maker, userBelow } from '@/lib/access/caller';
import type { Prisma } from '@/lib/base/db/generated/client';
import { refuserAt } from '@/lib/base/errors';
import { cappedExpiry } from '@/policy/access';
import type { Changes } from '@/policy/audit';
import { endingWith, keyIsAmong, type Loss, type Made, ownWithin, withAllBelow } from './made';

type Db = Prisma.TransactionClient;

/** Who becomes the maker of what is kept. */
export type Heir = Pick<Caller, 'maker' | 'keyExpiresAt'>;

const refuse = refuserAt(['keep']);

type Named = Maker & { id: string; expiresAt: Date | null };

async function findNamed(db: Db, made: Made, ids: string[]): Promise<Named[]> {
  const query = { where: { AND: made, id: { in: ids } } };
  return [...(await db.token.findMany(query)), ...(await db.link.findMany(query))];
}

/** Refuses an id that is not among `roots` or below them. */
export async function requireMade(db: Db, roots: Made, keep: string[]): Promise<void> {
  const found = await findNamed(db, await withAllBelow(db, roots), keep);
  const stray = keep.find((id) => !found.some((each) => each.id === id));
  if (stray !== undefined) refuse('keep-not-theirs', { id: stray });
}

/** The heir takes the place of the keys above a row, and of `leaverId`. Every other user that it ends with stays. */
function makerAfter({ makerUserId, makerOperatorIds }: Maker, heir: Maker, leaverId?: string): Maker {
  const operators = new Set([...heir.makerOperatorIds, ...makerOperatorIds.filter((id) => id !== leaverId)]);
  const above = { ...heir, makerOperatorIds: [...operators] };
  const userId = (makerUserId === leaverId ? null : makerUserId) ?? heir.makerUserId;
  return userId ? userBelow(above, userId) : above;
}

/** Gives a new maker to what `keep` names among `roots` or below them. A key takes along what it made. */
export async function handOver(
  db: Db,
  roots: Made,
  keep: string[],
  { maker, keyExpiresAt }: Heir,
  leaverId?: string,
): Promise<void> {
  const named = await findNamed(db, await withAllBelow(db, roots), keep);
  const longer = named.find(({ expiresAt }) => cappedExpiry(expiresAt, keyExpiresAt) !== expiresAt);
  if (longer) refuse('keep-outlives', { id: longer.id });
  const keptAndBelow = await withAllBelow(db, { id: { in: named.map(({ id }) => id) } });
  if (await keyIsAmong(db, maker, keptAndBelow)) refuse('keep-own-key');

  const changes: { where: Made; data: Partial<Maker> }[] = [
    { where: keptAndBelow, data: { makerSetting: maker.makerSetting } },
    ...named.map((row) => ({ where: { id: row.id }, data: makerAfter(row, maker, leaverId) })),
  ];
  for (const change of changes) {
    await db.token.updateMany(change);
    await db.link.updateMany(change);
  }
}

/** Ends what a user made and could no longer make, but for what `keep` names, which passes to the caller. */
export async function endWhatTheyMade(db: Db, loss: Loss, keep: string[], caller: Caller): Promise<void> {
  await requireMade(db, ownWithin(loss), keep);
  const ending = await endingWith(db, loss);
  const letInByThem = loss.of !== 'application' && caller.maker.makerOperatorIds.includes(loss.userId);
  if (keep.length > 0 && (letInByThem || (await keyIsAmong(db, caller.maker, await withAllBelow(db, ending))))) {
    refuse('keep-needs-heir');
  }
  await handOver(db, ending, keep, caller, loss.userId);
  // The foreign keys take along what these made.
  const where = { AND: ending, id: { notIn: keep } };
  await db.link.deleteMany({ where });
  await db.token.deleteMany({ where });
}

/** For the audit log. */
export function keptChange(keep: string[]): Changes {
  return keep.length > 0 ? { keep: { to: keep } } : {};
}
