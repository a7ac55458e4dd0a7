import type { Database } from './database';
import { GroupCommit } from './group-commit';
import { onNodesOf } from './node-faults';
import { NodeTurns } from './node-turns';
import { type Shard, shardMap } from './shard-map';
import { mapAfterRefusal } from './shards';

type Placed<Item> = { item: Item; appId: string; shard: Shard };

/** A `GroupCommit` whose groups are each of one shard. Every node has a queue of its own, so none waits long for another. */
export class ShardCommit<Item, Result> {
  private readonly queues = new Map<number, GroupCommit<Placed<Item>, Result>>();
  private readonly turns = new NodeTurns();

  constructor(
    private readonly db: Database,
    private readonly commit: (items: Item[]) => Promise<Result[]>,
    private readonly maxWeight: number,
    private readonly weigh: (item: Item) => number = () => 1,
  ) {}

  get idle(): boolean {
    return [...this.queues.values()].every(({ weight }) => weight === 0);
  }

  add(appId: string, item: Item): Promise<Result> {
    const map = shardMap(this.db);
    if (map instanceof Promise) return map.then(() => this.add(appId, item));
    const shard = map.of(appId);
    const queue = this.queues.get(shard.node) ?? this.newQueue(shard.node);
    this.queues.set(shard.node, queue);
    return queue.add({ item, appId, shard });
  }

  private newQueue(node: number): GroupCommit<Placed<Item>, Result> {
    return new GroupCommit(
      (group) => this.commitGroup(group),
      this.maxWeight,
      ({ item }) => this.weigh(item),
      { keyOf: ({ shard }) => shard.from, inTurn: (commit) => this.turns.run(node, commit) },
    );
  }

  /** A group that was made by an old map is refused, and then halved until its parts fit. */
  private async commitGroup(group: Placed<Item>[]): Promise<Result[]> {
    const [map, appIds] = [await shardMap(this.db), group.slice(0, 1).map(({ appId }) => appId)];
    try {
      return await onNodesOf(this.db, appIds, () => this.commit(group.map(({ item }) => item)));
    } catch (error) {
      await mapAfterRefusal(this.db, map, error);
      throw error;
    }
  }
}
