import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import { SECOND_MS } from '@/policy/time';

const LOOK_MS = 4;
const CALM_UTILIZATION = 0.5;
// A piece of bulk work takes about 10 ms, so it keeps a quarter of a thread that is never calm.
const MOST_WAIT_MS = 30;
// On its way in and out, a MiB takes about 10 ms of the thread. At 1 KB each, this still admits 10,000 messages a second.
const MEBIBYTE_EVERY_MS = 100;

/** Whether ordinary publishes are passing through this process. While they are, bulk work leaves them part of the thread. */
export class LiveTraffic {
  private until = 0;
  private readonly mebibytes = new FairLimiter(1);
  private readonly steps = new FairLimiter(1);

  note(): void {
    this.until = performance.now() + SECOND_MS;
  }

  get present(): boolean {
    return performance.now() < this.until;
  }

  /** Waits until the thread has had time to spare and `ready` holds, but not for long. */
  async untilCalm(ready = (): boolean => true): Promise<void> {
    for (const giveUpAt = performance.now() + MOST_WAIT_MS; this.present && performance.now() < giveUpAt;) {
      const before = performance.eventLoopUtilization();
      await sleep(LOOK_MS);
      if (performance.eventLoopUtilization(before).utilization < CALM_UTILIZATION && ready()) return;
    }
  }

  /** Before each MiB of a large request. Its senders take turns. */
  async beforeMebibyte(sender: string): Promise<void> {
    if (this.present) await this.mebibytes.run(sender, () => sleep(MEBIBYTE_EVERY_MS));
  }

  /** Before each step of long work. All such work takes turns, however much of it there is. */
  giveWay(): Promise<void> {
    return this.steps.run('', () => this.untilCalm());
  }
}

export const liveTraffic = perContext(() => new LiveTraffic());
