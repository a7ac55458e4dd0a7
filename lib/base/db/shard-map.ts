import type pg from 'pg';
import { SECOND_MS } from '@/policy/time';
import type { Connections } from './database';
import { hashText } from './hash-text';
import { HAS_CITUS } from './planning';

/** The applications whose ids hash to between `from` and `to`. The server that has their rows is `node`. */
export type Shard = { from: number; to: number; node: number };

export const COORDINATOR = 0;

const WHOLE_DATABASE: Shard = { from: -(2 ** 31), to: 2 ** 31 - 1, node: COORDINATOR };

/** Which shard each application is in. Plain PostgreSQL has one. */
export class ShardMap {
  /** In the order of their hashes. */
  constructor(readonly shards: Shard[]) {}

  get distributed(): boolean {
    return this !== ONE_SHARD;
  }

  of(appId: string): Shard {
    const hash = this.shards.length > 1 ? hashText(appId) : 0;
    return this.shards.find(({ to }) => hash <= to) ?? WHOLE_DATABASE;
  }

  /** The items of each shard that has any, in their order. */
  split<Item>(items: Item[], appIdOf: (item: Item) => string): Item[][] {
    if (this.shards.length === 1) return items.length > 0 ? [items] : [];
    const groups = new Map<Shard, Item[]>();
    for (const item of items) {
      const shard = this.of(appIdOf(item));
      if (!groups.get(shard)?.push(item)) groups.set(shard, [item]);
    }
    return [...groups.values()];
  }
}

export const ONE_SHARD = new ShardMap([WHOLE_DATABASE]);

// The other distributed tables have the same ranges, on the same nodes. After a move, the old copy is in another state.
const READ_SHARDS = `
  select shardminvalue::int as from, shardmaxvalue::int as to, groupid as node
  from pg_catalog.pg_dist_shard join pg_catalog.pg_dist_placement using (shardid)
  where logicalrelid = to_regclass('teslim.lane') and shardminvalue is not null and shardstate = 1 order by 1`;

async function read(pool: pg.Pool): Promise<ShardMap> {
  const hasCitus = (await pool.query(HAS_CITUS)).rows.length > 0;
  const shards = hasCitus ? (await pool.query<Shard>(READ_SHARDS)).rows : [];
  return shards.length > 0 ? new ShardMap(shards) : ONE_SHARD;
}

// Until then, a shard that has moved only shares the queues of its old node.
const KEPT_MS = 5 * SECOND_MS;

type Known = { map?: ShardMap; readAt: number; reading?: Promise<ShardMap> };

const knownMaps = new WeakMap<pg.Pool, Known>();

/** Asks the database. Those who ask at once share the answer. */
export function readShardMap({ pool }: Connections): Promise<ShardMap> {
  const known = knownMaps.get(pool) ?? { readAt: 0 };
  knownMaps.set(pool, known);
  known.readAt = performance.now();
  return (known.reading ??= read(pool)
    .then((map) => (known.map = map))
    .finally(() => (known.reading = undefined)));
}

/**
 * The map as it was last read: only a process's first call waits. It can be out of date, which is safe, because Citus
 * routes each statement by its own map, and refuses one that was meant for a single shard and is not.
 */
export function shardMap(db: Connections): ShardMap | Promise<ShardMap> {
  const known = knownMaps.get(db.pool);
  if (!known?.map) return readShardMap(db);
  if (known.map.distributed && performance.now() > known.readAt + KEPT_MS) readShardMap(db).catch(() => {});
  return known.map;
}

/** For a caller that cannot wait for the first reading. */
export function lastShardMap(db: Connections): ShardMap {
  return knownMaps.get(db.pool)?.map ?? ONE_SHARD;
}
