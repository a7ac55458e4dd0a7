import { setTimeout as sleep } from 'node:timers/promises';
import { isPassingFault } from '@/lib/base/db/faults';
import { FairLimiter } from '@/lib/base/fair-limiter';
import type { Context } from '@/lib/context';
import { SECOND_MS } from '@/policy/time';

// A recovery's step holds a connection. An alert mostly waits for its service.
const AT_ONCE = { recovery: 3, retraction: 3, alert: 16 };

/** Does a bounded piece of some work, and says whether there is more. */
type Step = () => Promise<boolean | void>;

/**
 * Work that a job starts but does not wait for, so that it keeps no wake from the queue's slots. Applications take turns.
 * What a crash cuts short is found again by the run of each minute.
 */
export class Background {
  /** How many runs have ended. */
  ended = 0;
  private stopped = false;
  private readonly runs = new Map<string, { again: boolean; done: Promise<void> }>();
  private readonly limiters = {
    recovery: new FairLimiter(AT_ONCE.recovery),
    retraction: new FairLimiter(AT_ONCE.retraction),
    alert: new FairLimiter(AT_ONCE.alert),
  };

  constructor(private readonly ctx: Context) {}

  get idle(): boolean {
    return this.runs.size === 0;
  }

  /** If that subject's work is under way, it takes one step more. */
  start(kind: keyof typeof AT_ONCE, appId: string | null | undefined, subjectId: string, step: Step): void {
    const running = this.runs.get(subjectId);
    if (running) return void (running.again = true);
    const run = { again: true, done: Promise.resolve() };
    const takeStep = async (): Promise<boolean | void> => {
      run.again = false;
      return this.stopped ? false : step();
    };
    const work = async (): Promise<void> => {
      while (run.again && !this.stopped) {
        const more = await this.limiters[kind].run(appId ?? '', takeStep).catch((err) => this.failed(subjectId, err));
        run.again ||= more === true;
      }
      this.runs.delete(subjectId);
      this.ended++;
    };
    this.runs.set(subjectId, run);
    run.done = work();
  }

  async untilIdle(): Promise<void> {
    while (!this.idle) await Promise.all([...this.runs.values()].map(({ done }) => done));
  }

  /** Lets the steps that are under way finish. */
  stop(): Promise<void> {
    this.stopped = true;
    return this.untilIdle();
  }

  private async failed(subjectId: string, err: unknown): Promise<boolean> {
    const passing = isPassingFault(err);
    this.ctx.log[passing ? 'warn' : 'error']({ err, subjectId }, 'Could not take a step of background work');
    if (passing) await sleep(SECOND_MS);
    return passing;
  }
}
