import { mostRequests } from '@/lib/base/descriptors';
import { fitsShare, lanesPerRound } from '@/policy/share';
import { SECOND_MS } from '@/policy/time';

const LIMIT = { requests: mostRequests(), bytes: 64 * 1024 * 1024 };

type Use = { requests: number; bytes: number };

const NOTHING: Use = { requests: 0, bytes: 0 };

function add(use: Use, sign: 1 | -1, bytes: number): void {
  use.requests += sign;
  use.bytes += sign * bytes;
}

/**
 * What one process may have under way. A request counts until its outcome is committed, which bounds the recorder's queue.
 * Requests to unproven endpoints, which last timed out or have never answered, get half at most while they are out.
 */
export class Budget {
  private readonly all = { ...NOTHING };
  private readonly unproven = { ...NOTHING };
  private readonly byApp = new Map<string, Use & { atReceiver: number; unprovenBytes: number }>();
  /** The application that sent last, and when another last did. */
  private latest = { appId: '', at: -Infinity, otherAt: -Infinity };

  get freeRequests(): number {
    return LIMIT.requests - this.all.requests;
  }

  get idle(): boolean {
    return this.all.requests === 0;
  }

  admits(appId: string, bytes: number): boolean {
    const own = this.byApp.get(appId) ?? NOTHING;
    return (
      fitsShare({ limit: LIMIT.requests, all: this.all.requests, own: own.requests }, 1) &&
      fitsShare({ limit: LIMIT.bytes, all: this.all.bytes, own: own.bytes }, bytes)
    );
  }

  /** A second request needs more slack than a first, so that a few endpoints that hang cannot keep a new one waiting. */
  admitsUnproven(appId: string, bytes: number, { first }: { first: boolean }): boolean {
    const part = first ? 1 / 2 : 1 / 4;
    return (
      this.unproven.requests < LIMIT.requests * part &&
      fitsShare(
        { limit: LIMIT.bytes * part, all: this.unproven.bytes, own: this.byApp.get(appId)?.unprovenBytes ?? 0 },
        bytes,
      )
    );
  }

  /** An application that has had the process to itself for a second may have all of its thread. */
  lanesFor(appId: string): number {
    const { latest } = this;
    if (performance.now() - (latest.appId === appId ? latest.otherAt : latest.at) > SECOND_MS) return Infinity;
    const own = this.byApp.get(appId);
    return lanesPerRound(own ? own.requests - own.atReceiver : 0);
  }

  countAtReceiver(appId: string, sign: 1 | -1): void {
    const own = this.byApp.get(appId);
    if (own) own.atReceiver += sign;
  }

  count(appId: string, sign: 1 | -1, bytes: number): void {
    const { latest } = this;
    if (sign === 1) {
      this.latest = { appId, at: performance.now(), otherAt: latest.appId === appId ? latest.otherAt : latest.at };
    }
    const own = this.byApp.get(appId) ?? { requests: 0, bytes: 0, atReceiver: 0, unprovenBytes: 0 };
    for (const use of [this.all, own]) add(use, sign, bytes);
    if (own.requests > 0) this.byApp.set(appId, own);
    else this.byApp.delete(appId);
  }

  countUnproven(appId: string, sign: 1 | -1, bytes: number): void {
    const own = this.byApp.get(appId);
    if (own) own.unprovenBytes += sign * bytes;
    add(this.unproven, sign, bytes);
  }
}

/** Lets a few callers through in each turn of the event loop, in the order that they came. */
export class StartLimiter {
  private readonly queue: (() => void)[] = [];
  private passed = 0;
  private turnAt = 0;

  /** `perTurn` is told how long the last turn took. */
  constructor(private readonly perTurn: (turnMs: number) => number) {}

  get waiting(): number {
    return this.queue.length;
  }

  /** Null if the caller may go on at once. */
  pass(): Promise<void> | null {
    if (this.passed === 0) this.awaitTurn();
    if (this.waiting > 0 || this.passed >= this.perTurn(0)) return new Promise((resolve) => this.queue.push(resolve));
    this.passed++;
    return null;
  }

  private awaitTurn(): void {
    this.turnAt = performance.now();
    setImmediate(() => {
      const next = this.queue.splice(0, this.perTurn(performance.now() - this.turnAt));
      this.passed = next.length;
      if (next.length > 0) this.awaitTurn();
      for (const proceed of next) proceed();
    });
  }
}
