import type { LiveTraffic } from '@/lib/engine/state/live-traffic';
import { DEFAULT_CONCURRENCY } from '@/policy/pace';
import { costOfTurn, pieceAfter } from '@/policy/share';
import type { Budget } from './budget';
import type { HeldLane } from './held-lane';
import { TurnQueue } from './turn-queue';

const FEW_LIVE_LANES = 4;

/** Whether it is being read, or has deliveries that are being started or recorded. */
function isAtWork({ state, inFlight, atReceiver }: HeldLane): boolean {
  return state.is === 'in-turn' || inFlight.size > atReceiver;
}

/**
 * Says which of a shard's lanes make its next round. A lane is live when it has been woken by an
 * ordinary publish. Backlogs, retries, recoveries and wide batches are bulk, which comes in small pieces beside live work.
 */
export class Rounds {
  private readonly live = new TurnQueue();
  private readonly bulk = new TurnQueue();
  private readonly wokenLive = new WeakSet<HeldLane>();
  /** Of bulk lanes beside live traffic, and those that went in the last one. */
  private turn: 'none' | 'asked' | 'granted' = 'none';
  private piece: HeldLane[] = [];
  private readonly lanesFor = (appId: string): number => this.budget.lanesFor(appId);

  constructor(
    private readonly budget: Budget,
    private readonly traffic: LiveTraffic,
    /** Called when bulk lanes have waited long enough. */
    private readonly proceed: () => void,
  ) {}

  /** For its next turn, whether or not it is queued yet. */
  markLive(lane: HeldLane): void {
    this.traffic.note();
    this.wokenLive.add(lane);
    if (this.bulk.delete(lane)) this.live.add(lane);
  }

  add(lane: HeldLane): void {
    (this.wokenLive.has(lane) ? this.live : this.bulk).add(lane);
  }

  delete(lane: HeldLane): void {
    if (!this.live.delete(lane)) this.bulk.delete(lane);
  }

  get hasNext(): boolean {
    return this.live.hasAny(this.lanesFor) || (this.turn !== 'asked' && this.bulk.hasAny(this.lanesFor));
  }

  /** Whether bulk lanes are only giving way. */
  get holdsBack(): boolean {
    return this.turn === 'asked' && !this.bulk.empty;
  }

  takeNext(): HeldLane[] {
    const most = this.budget.freeRequests / DEFAULT_CONCURRENCY;
    const live = this.live.take(most, this.lanesFor);
    const lanes = [
      ...live,
      ...(this.traffic.present ? this.takeBulkBeside(live) : this.bulk.take(most, this.lanesFor)),
    ];
    for (const lane of lanes) lane.wasLive = this.wokenLive.delete(lane);
    return lanes;
  }

  private takeBulkBeside(live: HeldLane[]): HeldLane[] {
    // So much live work may leave the thread no calm at all, so bulk work gets as much of the round.
    if (live.length > FEW_LIVE_LANES) return this.bulk.take(live.length, this.lanesFor);
    if (this.turn === 'none' && this.bulk.hasAny(this.lanesFor)) void this.askForTurn();
    if (this.turn !== 'granted') return [];
    this.turn = 'none';
    const most = Math.min(pieceAfter(this.traffic.lastTurnMs.lanes), this.budget.freeRequests);
    for (let cost = 0; cost < most;) {
      const [lane] = this.bulk.take(1, this.lanesFor);
      if (!lane) break;
      this.piece.push(lane);
      cost += costOfTurn(lane.lastStarted);
    }
    return this.piece;
  }

  private async askForTurn(): Promise<void> {
    this.turn = 'asked';
    await this.traffic.untilTurn('lanes', () => (this.turn === 'granted' ? this.hasNext : this.piece.some(isAtWork)));
    [this.turn, this.piece] = ['granted', []];
    this.proceed();
  }
}
