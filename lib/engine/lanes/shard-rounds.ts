import { lastShardMap } from '@/lib/base/db/shard-map';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { bulkStartsPerTurn, STARTS_PER_TURN } from '@/policy/share';
import { type Budget, StartLimiter } from './budget';
import type { HeldLane } from './held-lane';
import { Rounds } from './rounds';

type Queued = { node: number; rounds: Rounds };

/** The lanes of a round share its statements, so each shard has rounds of its own. Those of one node take turns. */
export class ShardRounds {
  /** By the shard's first hash, in the order of their turns. */
  private readonly shards = new Map<number, Queued>();
  private readonly liveStarts = new StartLimiter(() => STARTS_PER_TURN);
  private readonly bulkStarts = new StartLimiter((turnMs) =>
    liveTraffic(this.ctx).present ? bulkStartsPerTurn(turnMs) : STARTS_PER_TURN,
  );

  constructor(
    private readonly ctx: Context,
    private readonly budget: Budget,
    /** Called when bulk lanes have waited long enough. */
    private readonly proceed: () => void,
  ) {}

  markLive(lane: HeldLane): void {
    this.roundsOf(lane).markLive(lane);
  }

  add(lane: HeldLane): void {
    this.roundsOf(lane).add(lane);
  }

  delete(lane: HeldLane): void {
    if (lane.shard !== null) this.shards.get(lane.shard)?.rounds.delete(lane);
    lane.shard = null;
  }

  /** A node that has lanes for a round, other than those that are `busy`. */
  nextNode(busy: Set<number>): number | undefined {
    for (const { node, rounds } of this.shards.values()) if (!busy.has(node) && rounds.hasNext) return node;
  }

  get holdsBack(): boolean {
    return [...this.shards.values()].some(({ rounds }) => rounds.holdsBack);
  }

  /** What a lane's requests pass before they start. */
  startsOf(lane: HeldLane): StartLimiter {
    return lane.wasLive ? this.liveStarts : this.bulkStarts;
  }

  takeNext(node: number): HeldLane[] | null {
    for (const [key, queued] of this.shards) {
      if (queued.node !== node || !queued.rounds.hasNext) continue;
      this.shards.delete(key);
      this.shards.set(key, queued);
      return queued.rounds.takeNext();
    }
    return null;
  }

  /** A lane stays where it was first put until its turn, even if the shards change meanwhile. */
  private roundsOf(lane: HeldLane): Rounds {
    const { from, node } = lastShardMap(this.ctx.db).of(lane.appId);
    lane.shard ??= from;
    const queued = this.shards.get(lane.shard) ?? {
      node,
      rounds: new Rounds(this.budget, liveTraffic(this.ctx), this.proceed),
    };
    this.shards.set(lane.shard, queued);
    queued.node = node;
    return queued.rounds;
  }
}
