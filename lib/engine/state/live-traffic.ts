import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import { longestRestMs } from '@/policy/share';
import { SECOND_MS } from '@/policy/time';

const LOOK_MS = 4;
const CALM_UTILIZATION = 0.5;
// A piece that takes longer is waiting for something, such as a lock, and must not stop all other bulk work.
const LONGEST_PIECE_MS = 100;
// On its way in and out, a MiB takes about 10 ms of the thread. At 1 KB each, this still admits 5,000 messages a second.
const MEBIBYTE_EVERY_MS = 200;

/** `steps` are those of background work, and `calls` those that a caller waits for. */
type BulkKind = 'lanes' | 'outbox' | 'steps' | 'calls';

/** Whether ordinary publishes are passing through this process. While they are, bulk work leaves them part of the thread. */
export class LiveTraffic {
  private until = 0;
  private readonly mebibytes = new FairLimiter(1);
  private readonly pieces = new FairLimiter(1);
  /** How long each kind's last piece and its rest took. */
  readonly lastTurnMs: Record<BulkKind, number> = { lanes: 0, outbox: 0, steps: 0, calls: 0 };

  note(): void {
    this.until = performance.now() + SECOND_MS;
  }

  get present(): boolean {
    return performance.now() < this.until;
  }

  /** Before each MiB of a large request. Its senders take turns. */
  async beforeMebibyte(sender: string): Promise<void> {
    if (this.present) await this.mebibytes.run(sender, () => sleep(MEBIBYTE_EVERY_MS));
  }

  /**
   * Before each piece of bulk work, which lasts while `isAtWork`. Pieces go one at a time with a rest between them,
   * so that a live message waits for one at most. The kinds of work take turns.
   */
  async untilTurn(kind: BulkKind, isAtWork: () => boolean): Promise<void> {
    if (!this.present) return;
    await new Promise<void>((go) => void this.pieces.run(kind, () => (go(), this.untilRested(kind, isAtWork))));
  }

  /** The same for a piece that is one call. */
  async inTurn<Result>(kind: BulkKind, piece: () => Promise<Result>): Promise<Result> {
    let ended = false;
    await this.untilTurn(kind, () => !ended);
    return piece().finally(() => (ended = true));
  }

  /** Until the piece has ended, and the thread has then had time to spare. */
  private async untilRested(kind: BulkKind, isAtWork: () => boolean): Promise<void> {
    const start = performance.now();
    do await sleep(1);
    while (this.present && isAtWork() && performance.now() < start + LONGEST_PIECE_MS);
    const giveUpAt = performance.now() + longestRestMs(Math.min(performance.now() - start, LONGEST_PIECE_MS));
    while (this.present && performance.now() < giveUpAt) {
      const before = performance.eventLoopUtilization();
      await sleep(LOOK_MS);
      if (performance.eventLoopUtilization(before).utilization < CALM_UTILIZATION) break;
    }
    this.lastTurnMs[kind] = performance.now() - start;
  }
}

export const liveTraffic = perContext(() => new LiveTraffic());
