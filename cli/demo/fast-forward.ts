import { MovedClock } from '@/lib/base/clock';
import type { Sender } from '@/lib/engine/send/sender';
import type { Instant } from '@/policy/time';

/**
 * A moved clock on which requests take time. Whenever every request in flight is waiting at its receiver, it moves on
 * to the first answer. So the engine measures each latency, and times out, without the demo sitting through any of it.
 */
export class FastForward extends MovedClock {
  private inFlight = 0;
  private readonly answers = new Set<{ at: Instant }>();

  /** A receiver may have taken it past where its driver is heading. */
  override moveTo(instant: Instant): void {
    super.moveTo(Math.max(instant, this.now()));
  }

  wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const answer = { at: this.now() + ms };
      this.answers.add(answer);
      this.after(ms, () => {
        this.answers.delete(answer);
        resolve();
      });
      this.moveIfAllWait();
    });
  }

  watch(sender: Sender): Sender {
    return {
      close: () => sender.close(),
      post: (request, options) => {
        this.inFlight++;
        return sender.post(request, options).finally(() => {
          this.inFlight--;
          this.moveIfAllWait();
        });
      },
    };
  }

  private moveIfAllWait(): void {
    if (this.answers.size === 0 || this.answers.size < this.inFlight) return;
    this.moveTo(Math.min(...[...this.answers].map(({ at }) => at)));
  }
}
