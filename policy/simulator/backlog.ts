import type { PendingDelivery, Track } from '../delivery';
import type { Instant } from '../time';
import { Heap } from './heap';
import type { Traffic } from './traffic';

const [ENDED, IN_LINE, OUT_OF_LINE] = [0, 1, 2];

/**
 * A run's pending deliveries, by their messages' numbers, indexed as the worker's tables are.
 * Those that wait for the breaker are parked, and stay so until each is sent. Moving them back whenever it closed
 * would cost a breaker that flaps over a long backlog quadratic time.
 */
export class Backlog {
  private readonly where: Uint8Array;
  private readonly dueAt: Float64Array;
  private readonly attemptCount: Uint16Array;
  private readonly track: Track[];
  private readonly scheduled: Heap;
  private readonly parked: Record<'due' | 'oldest' | 'newest', Heap>;
  /** Every delivery below this number has ended. */
  private floor = 0;
  private added = 0;
  size = 0;

  constructor(private readonly traffic: Traffic) {
    const { length } = traffic.types;
    this.where = new Uint8Array(length);
    this.dueAt = new Float64Array(length);
    this.attemptCount = new Uint16Array(length);
    this.track = new Array<Track>(length).fill('first');
    const byDue = (a: number, b: number): boolean => this.dueBefore(a, b);
    const byAttempts = (a: number, b: number): number => (this.attemptCount[a] ?? 0) - (this.attemptCount[b] ?? 0);
    this.scheduled = new Heap(length, byDue);
    this.parked = {
      due: new Heap(length, byDue),
      oldest: new Heap(length, (a, b) => (byAttempts(a, b) || a - b) < 0),
      newest: new Heap(length, (a, b) => (byAttempts(a, b) || b - a) < 0),
    };
  }

  /** Makes the next message's delivery. It is not in line until it is scheduled. */
  add(): number {
    const id = this.added++;
    this.where[id] = OUT_OF_LINE;
    this.dueAt[id] = this.traffic.publishedAt[id] ?? 0;
    this.size++;
    return id;
  }

  nextPublishAt(): Instant | undefined {
    return this.traffic.publishedAt[this.added];
  }

  get(id: number): PendingDelivery {
    return {
      kind: 'message',
      eventType: this.traffic.types[id] ?? '',
      track: this.track[id] ?? 'first',
      attemptCount: this.attemptCount[id] ?? 0,
      createdAt: this.traffic.publishedAt[id] ?? 0,
      dueAt: this.dueTime(id),
      reason: null,
    };
  }

  dueTime(id: number): Instant {
    return this.dueAt[id] ?? 0;
  }

  schedule(
    id: number,
    { dueAt, track, attemptCount }: Pick<PendingDelivery, 'dueAt' | 'track' | 'attemptCount'>,
  ): void {
    this.where[id] = IN_LINE;
    this.dueAt[id] = dueAt;
    this.track[id] = track;
    this.attemptCount[id] = attemptCount;
    this.scheduled.add(id);
  }

  park(id: number): void {
    this.scheduled.remove(id);
    this.parked.due.add(id);
    this.parked.oldest.add(id);
    this.parked.newest.add(id);
  }

  /** Puts a delivery back among the scheduled, if it is still in line. */
  unpark(id: number): void {
    if (this.where[id] !== IN_LINE) return;
    this.take(id);
    this.schedule(id, this.get(id));
  }

  /** Takes a delivery out of line, for an attempt. */
  take(id: number): void {
    this.where[id] = OUT_OF_LINE;
    this.scheduled.remove(id);
    this.parked.due.remove(id);
    this.parked.oldest.remove(id);
    this.parked.newest.remove(id);
  }

  end(id: number): void {
    this.take(id);
    this.where[id] = ENDED;
    this.size--;
  }

  firstScheduled(): number | undefined {
    return this.scheduled.first();
  }

  /** Of the parked deliveries with the fewest attempts. */
  firstParked(end: 'oldest' | 'newest'): number | undefined {
    return this.parked[end].first();
  }

  /** Parked or not, by due time and then age. */
  firstDue(): number | undefined {
    const [scheduled, parked] = [this.scheduled.first(), this.parked.due.first()];
    if (scheduled === undefined || parked === undefined) return scheduled ?? parked;
    return this.dueBefore(scheduled, parked) ? scheduled : parked;
  }

  /** The oldest pending delivery, unless it is in flight. */
  oldest(): number | undefined {
    while (this.floor < this.added && this.where[this.floor] === ENDED) this.floor++;
    return this.where[this.floor] === IN_LINE ? this.floor : undefined;
  }

  private dueBefore(a: number, b: number): boolean {
    return (this.dueTime(a) - this.dueTime(b) || a - b) < 0;
  }
}
