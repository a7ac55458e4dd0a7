import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import type { Shard } from '@/lib/base/db/shard-map';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import type { Instant } from '@/policy/time';
import { type Chore, lockChore, saveChore } from '@/lib/base/db/chore';

/**
 * The retention has looked at every message of a shard made up to `at`, and those that are left had a delivery. So whoever deletes
 * a delivery either deletes its message too, or moves this back.
 */
export type Cursor = { at: Instant; rewindTo(createdAt: Date): void };

/** One batch of deleting. All such batches of a shard take turns, in every worker. */
export function withCursor<T>(ctx: Context, shard: Shard, work: (sql: Sql, cursor: Cursor) => Promise<T>): Promise<T> {
  const chore: Chore = { name: 'messages-seen-up-to', shard };
  const batch = async (sql: Sql): Promise<T> => {
    const at = Number((await lockChore(sql, chore)) ?? 0);
    const cursor: Cursor = {
      at,
      rewindTo: (createdAt) => void (cursor.at = Math.min(cursor.at, createdAt.getTime() - 1)),
    };
    const result = await work(sql, cursor);
    if (cursor.at !== at) await saveChore(sql, chore, String(cursor.at));
    return result;
  };
  return liveTraffic(ctx).inTurn('steps', () => ctx.db.sqlTransaction(batch, BY_KEY));
}
