import type { Sql } from '@/lib/base/db/database';
import { GroupCommit } from '@/lib/base/db/group-commit';
import { type ShardMap, shardMap } from '@/lib/base/db/shard-map';
import { mapAfterRefusal } from '@/lib/base/db/shards';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';

/** By each id or uid that belongs to an application. */
export type ApplicationIds = Map<string, string>;

/**
 * A query for the application whose id, or else whose uid, is `name`.
 * An `or` would need a bitmap scan, which a cluster's nodes have off.
 */
export const namedApplicationSql = (name: string, shown = 'deleted_at is null'): string => `
  select * from teslim.application
  where id = any(array[${name}, (select id from teslim.application where uid = ${name})]) and ${shown}
  order by id = ${name} desc limit 1`;

const FIND_IDS = `select asked.name, app.id from unnest($1::text[]) as asked(name), lateral (${namedApplicationSql('asked.name')}) as app`;

export async function findApplicationIds(sql: Sql, names: string[]): Promise<ApplicationIds> {
  const rows = await sql<{ name: string; id: string }>(FIND_IDS, [[...new Set(names)]]);
  return new Map(rows.map(({ name, id }) => [name, id]));
}

const NAMES_PER_QUERY = 1000;

const finderOf = perContext(
  (ctx) =>
    new GroupCommit(
      async (asked: string[][]) => {
        const ids = await findApplicationIds(ctx.db.sql, asked.flat());
        return asked.map((names): ApplicationIds => {
          return new Map(names.flatMap((name) => (ids.has(name) ? [[name, ids.get(name) ?? '']] : [])));
        });
      },
      NAMES_PER_QUERY,
      (names) => names.length,
    ),
);

/**
 * For work on applications that a caller has named. Only an id says which shard one is in, so a cluster looks them up
 * first. With one database `ids` is null, and the work's own statement finds them, with an empty list for `inShard`.
 * Once the tables have been distributed Citus refuses that statement, and the work begins again.
 */
export async function withApplicationIds<Result>(
  ctx: Context,
  names: string[],
  work: (ids: ApplicationIds | null, shards: ShardMap) => Promise<Result>,
): Promise<Result> {
  const shards = await shardMap(ctx.db);
  try {
    return await work(shards.distributed ? await finderOf(ctx).add(names) : null, shards);
  } catch (error) {
    if (await mapAfterRefusal(ctx.db, shards, error)) return withApplicationIds(ctx, names, work);
    throw error;
  }
}
