import { sqlStateOf } from '@/lib/base/db/faults';
import { Refusal } from '@/lib/base/errors';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { keyIdOf } from './vault';

/** The setting that holds the id of the one key under which the database takes new values. */
export const CURRENT_KEY = 'current-key';

/** `awaitsMove` while this process has a new secret that it has yet to make the current key. */
export const standingOf = perContext(({ settings }) => ({
  keyId: keyIdOf(settings.secret),
  awaitsMove: false,
  outdated: false,
}));

export function outdatedKey(): Refusal {
  return new Refusal('secret-outdated');
}

/** Whether the database has refused a value for its key. */
export function isOutdatedKeyFault(error: unknown): boolean {
  return sqlStateOf(error) === 'TS001';
}

/** Once true, it stays so, even if the change is undone: a worker that has stood down does not start again, and nothing more is sealed. */
export async function hasOutdatedKey(ctx: Context): Promise<boolean> {
  const own = standingOf(ctx);
  if (own.awaitsMove) return false;
  const other = await ctx.db.sql('select from teslim.setting where name = $1 and value <> $2', [
    CURRENT_KEY,
    own.keyId,
  ]);
  if (other.length > 0) ctx.vault.stopSealing();
  return (own.outdated ||= other.length > 0);
}

/** For work that would otherwise be half done by the time that the database refuses its secret. */
export async function requireCurrentKey(ctx: Context): Promise<void> {
  if (standingOf(ctx).awaitsMove || (await hasOutdatedKey(ctx))) throw outdatedKey();
}
