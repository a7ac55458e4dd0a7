import type { Instant } from '@/policy/time';

/** Everything but a lease takes its time from here, so that a test or the demo can move it. */
export type Clock = {
  now(): Instant;
  /** Calls back once, unless the returned function is called first. */
  after(delayMs: number, callback: () => void): () => void;
};

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

/** Stands still until it is moved. */
export class MovedClock implements Clock {
  private readonly timers = new Set<{ at: Instant; callback: () => void }>();

  constructor(private instant: Instant) {}

  now(): Instant {
    return this.instant;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.instant + delayMs, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  moveTo(instant: Instant): void {
    this.instant = instant;
    for (const timer of this.timers) if (timer.at <= instant && this.timers.delete(timer)) timer.callback();
  }
}
