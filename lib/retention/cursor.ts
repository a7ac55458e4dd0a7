import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import type { Instant } from '@/policy/time';

const LOCK = `
  insert into teslim.setting (name, value) values ('messages-seen-up-to', '0')
  on conflict (name) do update set value = setting.value returning value::float8 as at`;

const MOVE = `update teslim.setting set value = $1 where name = 'messages-seen-up-to'`;

/**
 * The retention has looked at every message made up to `at`, and those that are left had a delivery. So whoever deletes
 * a delivery either deletes its message too, or moves this back.
 */
export type Cursor = { at: Instant; rewindTo(createdAt: Date): void };

/** One batch of deleting. The cursor's row makes all such batches take turns, in every worker. */
export async function withCursor<T>(ctx: Context, work: (sql: Sql, cursor: Cursor) => Promise<T>): Promise<T> {
  await liveTraffic(ctx).giveWay();
  return ctx.db.sqlTransaction(async (sql) => {
    const [row] = await sql<{ at: Instant }>(LOCK);
    const cursor: Cursor = {
      at: row?.at ?? 0,
      rewindTo: (createdAt) => void (cursor.at = Math.min(cursor.at, createdAt.getTime() - 1)),
    };
    const result = await work(sql, cursor);
    if (cursor.at !== row?.at) await sql(MOVE, [String(cursor.at)]);
    return result;
  }, BY_KEY);
}
