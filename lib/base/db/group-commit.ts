import { isPassingFault } from './faults';

type Waiting<Item, Result> = { item: Item; resolve(result: Result): void; reject(error: unknown): void };

type Sharing<Item> = {
  /** Only items with the same key share a commit. */
  keyOf(item: Item): unknown;
  /** May put a commit off. What arrives meanwhile joins it. */
  inTurn(commit: () => Promise<void>): Promise<void>;
};

/**
 * Commits together whatever arrives while the previous commit runs: an idle system waits for nothing,
 * and a busy one shares each round trip and each fsync among many.
 */
export class GroupCommit<Item, Result> {
  /** The weight of all that is waiting or being committed. */
  weight = 0;
  private waiting: Waiting<Item, Result>[] = [];
  private running = false;

  constructor(
    /** Returns one result for each item, in order. If it throws, it has stored nothing. */
    private readonly commit: (items: Item[]) => Promise<Result[]>,
    private readonly maxWeight: number,
    private readonly weigh: (item: Item) => number = () => 1,
    private readonly sharing: Sharing<Item> = { keyOf: () => null, inTurn: (commit) => commit() },
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      this.weight += this.weigh(item);
      if (this.running) return;
      this.running = true;
      setImmediate(() => void this.run());
    });
  }

  private async run(): Promise<void> {
    for (let first = this.waiting[0]; first; first = this.waiting[0]) {
      const key = this.sharing.keyOf(first.item);
      await this.sharing.inTurn(() => this.commitNext(key));
    }
    this.running = false;
  }

  private async commitNext(key: unknown): Promise<void> {
    const [group, others]: [Waiting<Item, Result>[], Waiting<Item, Result>[]] = [[], []];
    let weight = 0;
    for (const waiting of this.waiting) {
      const joins = weight < this.maxWeight && this.sharing.keyOf(waiting.item) === key;
      if (joins) weight += this.weigh(waiting.item);
      (joins ? group : others).push(waiting);
    }
    this.waiting = others;
    await this.commitOrSplit(group);
    this.weight -= weight;
  }

  /** Halving a group that failed for its data finds the bad item, and spares its neighbours. */
  private async commitOrSplit(group: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.commit(group.map(({ item }) => item));
      results.forEach((result, index) => group[index]?.resolve(result));
    } catch (error) {
      if (group.length === 1 || isPassingFault(error)) return group.forEach((waiting) => waiting.reject(error));
      await this.commitOrSplit(group.splice(0, group.length >> 1));
      await this.commitOrSplit(group);
    }
  }
}
