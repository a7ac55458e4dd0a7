import { mayStart } from '@/policy/share';
import { Refusal } from './errors';

type Waiter = { weight: number; start(): void };

/** Deals out something that many share. Each key gets no more than its share, and keys that wait take turns. */
export class FairLimiter {
  private all = 0;
  private readonly used = new Map<string, number>();
  /** In the order of their turns. */
  private readonly waiting = new Map<string, Waiter[]>();

  constructor(
    private readonly limit: number,
    /** Of one key. One more is refused. */
    private readonly mostWaiting = Infinity,
  ) {}

  /** Work that turns out lighter than its `weight` gives the rest back with `lighten`. */
  async run<Result>(
    key: string,
    work: (lighten: (to: number) => void) => Promise<Result>,
    weight = 1,
  ): Promise<Result> {
    if (!this.waiting.has(key) && this.fits(key, weight)) this.count(key, weight);
    else await this.wait(key, weight);
    const lighten = (to: number): void => {
      if (to >= weight) return;
      this.count(key, to - weight);
      weight = to;
      this.startWaiting();
    };
    try {
      return await work(lighten);
    } finally {
      lighten(0);
    }
  }

  private fits(key: string, weight: number): boolean {
    return mayStart({ limit: this.limit, all: this.all, own: this.used.get(key) ?? 0 }, weight);
  }

  private count(key: string, weight: number): void {
    this.all += weight;
    const own = (this.used.get(key) ?? 0) + weight;
    if (own > 0) this.used.set(key, own);
    else this.used.delete(key);
  }

  private wait(key: string, weight: number): Promise<void> {
    const queue = this.waiting.get(key) ?? [];
    if (queue.length >= this.mostWaiting) throw new Refusal('too-many-waiting');
    this.waiting.set(key, queue);
    return new Promise((start) => queue.push({ weight, start }));
  }

  /** A key that is served goes to the back, where this same loop meets it again. */
  private startWaiting(): void {
    for (const [key, queue] of this.waiting) {
      if (this.all >= this.limit) return;
      const [first] = queue;
      if (!first || !this.fits(key, first.weight)) continue;
      queue.shift();
      this.waiting.delete(key);
      if (queue.length > 0) this.waiting.set(key, queue);
      this.count(key, first.weight);
      first.start();
    }
  }
}
