import type { Database } from './database';
import type { KeyRange } from './paging';
import { type Shard, shardMap } from './shard-map';
import { appIdsOf, everyShard, inShard } from './shards';

export type Visit<Result> = (appIds: string[], shard: Shard) => Promise<Result>;

/** Visits an application's shard or, without one, every shard. */
export async function shardsOf<Result>(
  db: Database,
  appId: string | null | undefined,
  visit: Visit<Result>,
): Promise<Result[]> {
  return appId ? [await visit([appId], (await shardMap(db)).of(appId))] : everyShard(db, visit);
}

/** Whether an application belongs to the shard between two hashes. For `application` itself, which every shard can read whole. */
export const belongsSql = (appId: string, from: string, to: string): string =>
  `coalesce(hashtext(${appId}) between ${from} and ${to}, false)`;

type Key = (string | number)[];

function compare(a: Key, b: Key): number {
  for (const [index, own] of a.entries()) {
    const other = b[index] ?? '';
    if (own === other) continue;
    return typeof own === 'number' ? own - Number(other) : Buffer.compare(Buffer.from(own), Buffer.from(String(other)));
  }
  return 0;
}

/** The first rows of all that the shards have answered. Text sorts as in the collation "C". */
export function firstInOrder<Row>(
  answers: Row[][],
  keyOf: (row: Row) => Key,
  { order, take }: Pick<KeyRange, 'order' | 'take'>,
): Row[] {
  const sign = order === 'asc' ? 1 : -1;
  return answers
    .flat()
    .sort((a, b) => sign * compare(keyOf(a), keyOf(b)))
    .slice(0, take);
}

export function firstById<Row extends { id: string }>(rows: Row[], range: Pick<KeyRange, 'order' | 'take'>): Row[] {
  return firstInOrder([rows], ({ id }) => [id], range);
}

// A statement that writes must name its applications. So work over a whole shard first locks its rows, selecting
// `PLACE`, and then changes those `AT_PLACES`, with `placesOf` them for its first two values.

export type Placed = { appId: string; place: string };

export const PLACE = 'app_id as "appId", ctid::text as place';

export const AT_PLACES = `${inShard('$1')} and ctid = any($2::tid[])`;

export function placesOf(rows: Placed[]): [appIds: string[], places: string[]] {
  return [appIdsOf(rows), rows.map(({ place }) => place)];
}
