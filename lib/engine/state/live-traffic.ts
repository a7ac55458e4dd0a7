import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import { SECOND_MS } from '@/policy/time';

const LOOK_MS = 4;
const CALM_UTILIZATION = 0.5;
// A piece of bulk work takes about 10 ms, so it keeps a quarter of a thread that is never calm.
const MOST_WAIT_MS = 30;
// On its way in and out, a MiB takes about 10 ms of the thread. At 1 KB each, this still admits 5,000 messages a second.
const MEBIBYTE_EVERY_MS = 200;

/** Whether ordinary publishes are passing through this process. While they are, bulk work leaves them part of the thread. */
export class LiveTraffic {
  private until = 0;
  private readonly mebibytes = new FairLimiter(1);
  private readonly pieces = new FairLimiter(1);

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
   * Before each piece of bulk work. It waits until the thread has had time to spare and `ready` holds, but not for long.
   * One piece waits at a time, or all would start at the first calm moment. The kinds of work take turns.
   */
  giveWay(kind: 'lanes' | 'outbox' | 'steps' = 'steps', ready = (): boolean => true): Promise<void> {
    return this.pieces.run(kind, async () => {
      for (const giveUpAt = performance.now() + MOST_WAIT_MS; this.present && performance.now() < giveUpAt;) {
        const before = performance.eventLoopUtilization();
        await sleep(LOOK_MS);
        if (performance.eventLoopUtilization(before).utilization < CALM_UTILIZATION && ready()) return;
      }
    });
  }
}

export const liveTraffic = perContext(() => new LiveTraffic());
