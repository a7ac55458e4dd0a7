// A message needs about a dozen turns of the event loop, and waits in each for whatever else the thread does.
import { setTimeout as sleep } from 'node:timers/promises';
import { FairLimiter } from './fair-limiter';

const FIRST_SLICE_MS = 2;
const SLICE_MS = 0.5;
const REST_MS = 1;

/** Cuts long work into slices. It rests between them, since the database may need the same core. Short work never waits. */
export class Slices {
  private endsAt = performance.now() + FIRST_SLICE_MS;

  get over(): boolean {
    return performance.now() >= this.endsAt;
  }

  async rest(): Promise<void> {
    await sleep(REST_MS);
    this.endsAt = performance.now() + SLICE_MS;
  }
}

/** For work that anyone may ask for. Past a `burst` of it, clients take turns, and each has a piece every `everyMs`. */
export class CrowdLimiter {
  private readonly turns = new FairLimiter(2);
  /** When all that has been let through would have been, had it come at that pace. */
  private evenAt = 0;

  constructor(
    private readonly burst: number,
    private readonly everyMs: number,
  ) {}

  /** Says whether there was a crowd. */
  async pass(client: string): Promise<boolean> {
    const crowded = this.evenAt - performance.now() > (this.burst - 1) * this.everyMs;
    if (crowded) await this.turns.run(client, () => sleep(this.everyMs));
    const now = performance.now();
    this.evenAt = Math.min(Math.max(this.evenAt, now) + this.everyMs, now + this.burst * this.everyMs);
    return crowded;
  }
}
