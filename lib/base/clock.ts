import type { Instant } from '@/policy/time';

/** Everything but a heartbeat and an alert's lease takes its time from here, so that a test or the demo can move it, and `keepTime` correct it. */
export type Clock = {
  now(): Instant;
  /** Calls back once, unless the returned function is called first. `lateMs` is how long this process kept it waiting. */
  after(delayMs: number, callback: (lateMs: number) => void): () => void;
  /** How long a timer that runs by another clock, such as the database's, should wait for `instant`. */
  realMsUntil(instant: Instant): number;
};

export const systemClock: Clock = {
  now: () => Date.now(),
  realMsUntil: (instant) => instant - Date.now(),
  after(delayMs, callback) {
    const dueAt = performance.now() + delayMs;
    let immediate: NodeJS.Immediate | undefined;
    // Timers run before sockets are read. After a stall, an answer that came in time must be seen before its deadline.
    const timer = setTimeout(() => (immediate = setImmediate(callback, performance.now() - dueAt)), delayMs);
    return () => {
      clearTimeout(timer);
      clearImmediate(immediate);
    };
  },
};

/** Counts the time that really passes, so that a jump of the machine's clock does not reach it. */
export class SteadyClock implements Clock {
  private originMs = Date.now() - performance.now();

  now(): Instant {
    return Math.floor(this.originMs + performance.now());
  }

  after(delayMs: number, callback: (lateMs: number) => void): () => void {
    return systemClock.after(delayMs, callback);
  }

  realMsUntil(instant: Instant): number {
    return instant - this.now();
  }

  correct(byMs: number): void {
    this.originMs += byMs;
  }
}

// A timer that rings before the clock has been moved is set again. One a millisecond ahead would keep a worker busy.
const EARLY_RING_MS = 5000;

/** Stands still until it is moved. */
export class MovedClock implements Clock {
  private readonly timers = new Set<{ at: Instant; callback: (lateMs: number) => void }>();

  constructor(private instant: Instant) {}

  now(): Instant {
    return this.instant;
  }

  after(delayMs: number, callback: (lateMs: number) => void): () => void {
    const timer = { at: this.instant + delayMs, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  realMsUntil(instant: Instant): number {
    return instant > this.instant ? Math.max(instant - this.instant, EARLY_RING_MS) : instant - this.instant;
  }

  moveTo(instant: Instant): void {
    this.instant = instant;
    for (const timer of this.timers) if (timer.at <= instant && this.timers.delete(timer)) timer.callback(0);
  }
}
