import type { Database } from './database';
import { isPassingFault, sqlStateOf } from './faults';
import { onNodesOf } from './node-faults';
import { COORDINATOR, readShardMap, type Shard, type ShardMap, shardMap } from './shard-map';

// Citus runs a statement as PostgreSQL would only if each distributed table in it is narrowed to the same shard.

/**
 * Narrows a table to the shard of `appIds`, a `text[]`. It is no filter: where the rows are, it is true, and the planner
 * folds it away. `app_id = any(…)` would offer the planner the primary key for every query.
 * Name every application whose rows the statement is for. Only a read of a whole shard may name any one of its own.
 */
export const inShard = (appIds: string, column = 'app_id'): string => `teslim.in_shard(${column}, ${appIds}::text[])`;

/** The `appIds` of a statement about one application. */
export const onlyApp = (appId: string): string => `array[${appId}::text]`;

/**
 * A common table expression that deletes nothing, for a statement that only locks rows. A shard's move waits for writes
 * and not for locks, which would stay behind on the old copy while their holder wrote to the new one.
 */
export const keepShardSql = (appIds: string): string =>
  `kept as (delete from teslim.cap where ctid = '(0,0)' and ${inShard(appIds)})`;

export const appIdOf = ({ appId }: { appId: string }): string => appId;

/** The value of `appIds` for a statement about these. */
export function appIdsOf(items: { appId: string }[]): string[] {
  return [...new Set(items.map(appIdOf))];
}

/**
 * What `in_shard` becomes on a cluster. No server changes its role, so each folds `is_node` to a constant. Of a statement
 * that writes, Citus may send the node what the coordinator has folded, and no index has that collation.
 */
export const NARROW_TO_SHARD = `
  create or replace function teslim.is_node() returns boolean language sql immutable parallel safe
  as 'select not pg_catalog.citus_is_coordinator()';
  create or replace function teslim.in_shard(app_id text, app_ids text[]) returns boolean language sql immutable parallel safe
  return teslim.is_node() or app_id = any(app_ids collate "POSIX")`;

const NOT_SUPPORTED = '0A000';

/** The new map, if Citus has refused a statement because there are more shards than this process knew. */
export async function mapAfterRefusal(db: Database, used: ShardMap, error: unknown): Promise<ShardMap | null> {
  if (sqlStateOf(error) !== NOT_SUPPORTED) return null;
  const map = await readShardMap(db);
  return map.shards.length === used.shards.length ? null : map;
}

/**
 * Runs `work` for the items of each shard in turn, and joins what it returns. It stops at the first error.
 * `work` is one statement or one transaction: if the shards have changed meanwhile, it is run again.
 */
export async function byShard<Item, Row>(
  db: Database,
  items: Item[],
  ownerOf: (item: Item) => string,
  work: (items: Item[], appIds: string[]) => Promise<Row[]>,
): Promise<Row[]> {
  const map = await shardMap(db);
  const results: Row[][] = [];
  for (const group of map.split(items, ownerOf)) {
    const appIds = [...new Set(group.map(ownerOf))];
    const rows = await onNodesOf(db, appIds.slice(0, 1), () => work(group, appIds)).catch(async (error: unknown) => {
      if (!(await mapAfterRefusal(db, map, error))) throw error;
      return byShard(db, group, ownerOf, work);
    });
    results.push(rows);
  }
  return results.flat();
}

/** A shard, with `appIds` that lead a read to it. They need not be any application's. */
export type WholeShard = Shard & { appIds: string[] };

const GUESSES = 10_000;

const FIND_APPLICATION = 'select id from teslim.application where hashtext(id) between $1 and $2 limit 1';

/** Every shard that can have an application's rows, as of now, by node. */
export async function shardsByNode(db: Database): Promise<WholeShard[][]> {
  const map = await readShardMap(db);
  if (map.distributed && map.shards.some(({ node }) => node === COORDINATOR))
    throw new Error('The coordinator holds shards. Move them to the nodes with citus_drain_node.');
  const guessed = new Map<Shard, string>();
  for (let n = 0; n < GUESSES && guessed.size < map.shards.length; n++) guessed.set(map.of(String(n)), String(n));
  const byNode = new Map<number, WholeShard[]>();
  for (const shard of map.shards) {
    // A shard that was cut out for one application is too narrow to hit by chance.
    const id = guessed.get(shard) ?? (await db.sql<{ id: string }>(FIND_APPLICATION, [shard.from, shard.to]))[0]?.id;
    if (id) byNode.set(shard.node, [...(byNode.get(shard.node) ?? []), { ...shard, appIds: [id] }]);
  }
  return [...byNode.values()];
}

/**
 * For reading across all applications: runs it once for each shard, the nodes side by side, and returns each result.
 * A node that fails keeps no other from its turn. The error is thrown afterwards, unless it is a passing fault and
 * there is an `onDown` to hear of it, and some node has answered.
 */
export async function everyShard<Result>(
  db: Database,
  work: (appIds: string[], shard: Shard) => Promise<Result>,
  onDown?: (error: unknown) => void,
): Promise<Result[]> {
  const [results, errors]: [Result[], unknown[]] = [[], []];
  const visit = async (shards: WholeShard[]): Promise<void> => {
    for (const shard of shards) results.push(await onNodesOf(db, shard.appIds, () => work(shard.appIds, shard)));
  };
  const nodes = await shardsByNode(db);
  await Promise.all(nodes.map((shards) => visit(shards).catch((error: unknown) => errors.push(error))));
  for (const error of errors) {
    if (!onDown || !isPassingFault(error) || errors.length === nodes.length) throw error;
    onDown(error);
  }
  return results;
}
