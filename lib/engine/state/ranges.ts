import { inShard } from '@/lib/base/db/shards';
import type { Track } from '@/policy/delivery';
import { PRIORITIES } from '@/policy/priority';

// How statements reach the rows of deliveries and attempts, so that the planner has only one index to choose.
// It goes by statistics, which a queue outruns: at the start of a burst they say that the table is empty, and any index
// then looks as good as any other.

/** The name of an index, or the column by whose `value` one is split. */
export type Range =
  | 'due'
  | 'ranked'
  | 'probe'
  | 'followers'
  | 'list'
  | 'kind'
  | 'hook'
  | 'cancelled'
  | 'attempts'
  | { column: 'event_type' | 'last_result'; value: string };

/**
 * Whether the row `alias` is in one of an endpoint's ranges. Each index starts with a hash of its own, which also
 * halves its size. The other comparisons are for a clash of hashes, in a form that no index serves.
 */
export function inRange(alias: string, endpointId: string, range: Range): string {
  const [stored, wanted] =
    typeof range === 'string' ? [`'${range}'`, `'${range}'`] : [`${alias}.${range.column}`, range.value];
  const same = (a: string, b: string): string => `${a} is not distinct from ${b}`;
  return [
    `teslim.range_key(${alias}.endpoint_id, ${stored}) = teslim.range_key(${endpointId}, ${wanted})`,
    same(`${alias}.endpoint_id`, endpointId),
    ...(stored === wanted ? [] : [same(stored, wanted)]),
  ].join(' and ');
}

type Heads = {
  appIds: string;
  endpointId: string;
  tracks: readonly Track[];
  priorities?: string;
  where?: string;
  limit: string;
};

export const ALL_PRIORITIES = `'{${PRIORITIES.join()}}'::teslim.priority[]`;

/** The ranges `due` and `probe` leave out what waits behind another delivery at an ordered endpoint: see lines.ts. */
export const NO_FOLLOWER = `line_role is distinct from 'follows'`;

/** Two items for a `from`: `d` is the first pending deliveries of each of these tracks and each priority, by due time. */
export function headsSql({
  appIds,
  endpointId,
  tracks,
  priorities = ALL_PRIORITIES,
  where = 'true',
  limit,
}: Heads): string {
  return `unnest('{${tracks.join()}}'::teslim.track[]) as tracks(track),
    unnest(${priorities}) as priorities(priority), lateral (
      select * from teslim.pending_delivery d
      where ${inRange('d', endpointId, 'due')} and d.track = tracks.track and d.priority = priorities.priority
        and d.${NO_FOLLOWER} and ${inShard(appIds)} and ${where}
      order by d.due_at, d.id limit ${limit}
    ) as d`;
}

/** As `headsSql`, for those that it leaves out. */
export function followersSql({
  appIds,
  endpointId,
  where = 'true',
  limit,
}: Omit<Heads, 'tracks' | 'priorities'>): string {
  return `unnest('{first,held,recovery}'::teslim.track[]) as tracks(track), lateral (
      select ctid, * from teslim.pending_delivery d
      where ${inRange('d', endpointId, 'followers')} and d.track = tracks.track and d.line_role = 'follows'
        and ${inShard(appIds)} and ${where}
      order by d.due_at, d.id limit ${limit}
    ) as d`;
}

/** A query for the ids of an endpoint's oldest pending deliveries, with their times. */
export function oldestPendingSql(endpointId: string, limit: string | number, appIds: string): string {
  return `select d.id, d.created_at from teslim.pending_delivery d
    where ${inRange('d', endpointId, 'list')} and ${inShard(appIds)} order by d.id limit ${limit}`;
}

/**
 * For an update of a row that changes with every delivery: a lane, a numbering or a counter. While any session holds a
 * snapshot, as `pg_dump` does, a row's old versions stay, and each update and lookup passes all that have its key. So the
 * key ends in a number that one update in eight moves on, and `LATEST` reads it from the top. There is still one row.
 * Chance comes from the id of the last change's transaction, since Citus refuses `random()` in an update.
 */
export const nextGeneration = (table: string): string =>
  `generation = ${table}.generation + (hashtext(${table}.xmin::text) & 7 = 0)::int`;

export const LATEST = 'order by generation desc limit 1';

type Placed = 'pending_delivery' | 'finished_delivery' | 'lane';

/** Where a row lies. Joined by its key, the table might be read whole. */
export function placeSql(table: Placed, appId: string, id: string, appIds: string): string {
  const key = table === 'lane' ? `endpoint_id = ${id} ${LATEST}` : `id = ${id}`;
  return `(select ctid from teslim.${table} where ${inShard(appIds)} and app_id = ${appId} and ${key})`;
}

/** For a statement that changes many rows of `table`, which it calls `alias`: whether this is the one with that key. */
export function isRowSql(alias: string, table: Placed, appId: string, id: string, appIds: string): string {
  return `${alias}.ctid = ${placeSql(table, appId, id, appIds)} and ${inShard(appIds, `${alias}.app_id`)}`;
}
