import type { Context } from '@/lib/context';
import { sqlStateOf } from '@/lib/db/faults';
import { Refusal } from '@/lib/errors';
import { perContext } from '@/lib/per-context';
import { keyIdOf } from './vault';

/** The setting that holds the id of the one key under which the database takes new values. */
export const CURRENT_KEY = 'current-key';

/** Waits for every transaction that has written a sealed value, and holds off new ones. */
export const LOCK_CURRENT_KEY = `select pg_advisory_xact_lock(hashtext('teslim.current-key'))`;

const standing = perContext(({ settings }) => ({ keyId: keyIdOf(settings.secret), outdated: false }));

export function outdatedKey(): Refusal {
  return new Refusal('secret-outdated');
}

/** Whether the database has refused a value for its key. */
export function isOutdatedKeyFault(error: unknown): boolean {
  return sqlStateOf(error) === 'TS001';
}

/** Once true, it stays so: a worker that has stood down does not start again, even if the change is undone. */
export async function hasOutdatedKey(ctx: Context): Promise<boolean> {
  const own = standing(ctx);
  const other = await ctx.db.sql('select from teslim.setting where name = $1 and value <> $2', [
    CURRENT_KEY,
    own.keyId,
  ]);
  return (own.outdated ||= other.length > 0);
}

/** For work that would otherwise be half done by the time that the database refuses its secret. */
export async function requireCurrentKey(ctx: Context): Promise<void> {
  if (await hasOutdatedKey(ctx)) throw outdatedKey();
}
