import type { Caller } from '@/lib/access/caller';
import type { Database } from '@/lib/base/db/database';
import { byShard, everyShard } from '@/lib/base/db/shards';

/**
 * Joins what `read` finds in each shard that has any of the caller's applications. `own` is their ids in that shard,
 * or null for an operator, who has all. `onDown` is that of `everyShard`.
 */
export async function readVisible<Row>(
  db: Database,
  caller: Caller,
  read: (appIds: string[], own: string[] | null) => Promise<Row[]>,
  onDown?: (error: unknown) => void,
): Promise<Row[]> {
  if (caller.operator) return (await everyShard(db, (appIds) => read(appIds, null), onDown)).flat();
  return byShard(db, [...caller.roles.keys()], String, (own) => read(own.slice(0, 1), own));
}
