import type { Caller } from '@/lib/access/caller';
import { findCallerAgain } from '@/lib/access/find-caller';
import type { Transaction } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type AccessKind, mayMake, opensAccount } from '@/policy/access';

// Any number may make access at once, but none while a maker is being removed. So a removal finds all that was made
// before it, and whatever comes after it finds its maker gone.
export const LOCK_TO_MAKE = `select count(*)::int from pg_advisory_xact_lock_shared(hashtext('teslim.makers'))`;
const LOCK_TO_END = `select count(*)::int from pg_advisory_xact_lock(hashtext('teslim.makers'))`;

type Wanted = { kind: AccessKind; appId?: string | null };
type Work<T> = (tx: Transaction, caller: Caller) => Promise<T>;

function locked<T>(ctx: Context, lock: string, caller: Caller, { kind, appId }: Wanted, work: Work<T>): Promise<T> {
  return ctx.db.transaction(async (tx) => {
    await tx.sql(lock);
    const current = await findCallerAgain(ctx, tx.sql, caller);
    if (!current || !mayMake(current, current.roles.get(appId ?? ''), kind)) {
      throw new Refusal('access-ended');
    }
    return work(tx, current);
  });
}

/** The transaction in which a caller lets someone in. `work` gets the caller as they stand now. */
export async function makingAccess<T>(ctx: Context, caller: Caller, wanted: Wanted, work: Work<T>): Promise<T> {
  if (caller.keyExpiresAt && opensAccount(wanted.kind)) {
    throw new Refusal('expiring-key');
  }
  return locked(ctx, LOCK_TO_MAKE, caller, wanted, work);
}

/** The transaction in which a caller shuts a maker out of an application or, without one, out of the operator's role. */
export function endingAccess<T>(ctx: Context, caller: Caller, appId: string | null, work: Work<T>): Promise<T> {
  return locked(ctx, LOCK_TO_END, caller, { kind: 'key', appId }, work);
}
