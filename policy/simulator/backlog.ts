import type { PendingDelivery, Track } from '../delivery';
import { isBehindInOrder } from '../order';
import type { Priority } from '../priority';
import type { Instant } from '../time';
import { byDueTimeThenAge } from '../turn';
import { Heap } from './heap';
import { KeyLines } from './key-lines';
import type { Traffic } from './traffic';

export type Numbered = PendingDelivery & { id: number };

/** The deliveries of one track and priority. Those `following` wait behind an earlier message with their key. */
type Line = Record<'scheduled' | 'parked', Heap> & { following?: Heap };

/**
 * A run's pending deliveries, by their messages' numbers, indexed as the worker's tables are.
 * Those that are due behind the breaker are parked, which ranks them for the probe, and stay so until each is sent.
 * Moving them back whenever it closed would cost a breaker that flaps over a long backlog quadratic time.
 */
export class Backlog {
  private readonly inLine: Uint8Array;
  private readonly dueAt: Float64Array;
  private readonly attemptCount: Uint16Array;
  private readonly track: Track[];
  /** A simulated delivery is published, so it is on one of these two tracks. */
  private readonly byTrack: Record<'first' | 'held', Partial<Record<Priority, Line>>> = { first: {}, held: {} };
  private readonly lines: Line[] = [];
  private readonly probes: Record<'oldest' | 'newest', Heap>;
  private readonly keyLines: KeyLines | undefined;
  /** No delivery below this number is in line. */
  private floor = 0;
  private added = 0;
  size = 0;

  constructor(private readonly traffic: Traffic) {
    const { length } = traffic.types;
    this.keyLines = traffic.keys && new KeyLines(traffic.keys);
    this.inLine = new Uint8Array(length);
    this.dueAt = new Float64Array(length);
    this.attemptCount = new Uint16Array(length);
    this.track = new Array<Track>(length).fill('first');
    const byAttempts = (a: number, b: number): number => (this.attemptCount[a] ?? 0) - (this.attemptCount[b] ?? 0);
    this.probes = {
      oldest: new Heap(length, (a, b) => (byAttempts(a, b) || a - b) < 0),
      newest: new Heap(length, (a, b) => (byAttempts(a, b) || b - a) < 0),
    };
  }

  /** Makes the next message's delivery. It is not in line until it is scheduled. */
  add(): number {
    const id = this.added++;
    this.dueAt[id] = this.traffic.publishedAt[id] ?? 0;
    this.size++;
    return id;
  }

  nextPublishAt(): Instant | undefined {
    return this.traffic.publishedAt[this.added];
  }

  get(id: number): Numbered {
    return {
      id,
      kind: 'message',
      eventType: this.traffic.types[id] ?? '',
      track: this.track[id] ?? 'first',
      priority: this.priorityOf(id),
      attemptCount: this.attemptCount[id] ?? 0,
      createdAt: this.traffic.publishedAt[id] ?? 0,
      dueAt: this.dueTime(id),
      reason: null,
      place: this.keyLines?.placeOf(id),
    };
  }

  dueTime(id: number): Instant {
    return this.dueAt[id] ?? 0;
  }

  schedule(
    id: number,
    { dueAt, track, attemptCount }: Pick<PendingDelivery, 'dueAt' | 'track' | 'attemptCount'>,
  ): void {
    this.inLine[id] = 1;
    this.floor = Math.min(this.floor, id);
    this.dueAt[id] = dueAt;
    this.track[id] = track;
    this.attemptCount[id] = attemptCount;
    const { scheduled, following } = this.lineOf(id);
    (following && isBehindInOrder(this.get(id)) ? following : scheduled).add(id);
  }

  park(id: number): void {
    this.lineOf(id).scheduled.remove(id);
    this.lineOf(id).parked.add(id);
    this.probes.oldest.add(id);
    this.probes.newest.add(id);
  }

  /** Takes a delivery out of line, for an attempt or to schedule it anew. */
  take(id: number): void {
    this.inLine[id] = 0;
    this.lineOf(id).scheduled.remove(id);
    this.lineOf(id).parked.remove(id);
    this.lineOf(id).following?.remove(id);
    this.probes.oldest.remove(id);
    this.probes.newest.remove(id);
  }

  end(id: number): void {
    this.take(id);
    this.size--;
    const next = this.keyLines?.end(id);
    if (next === undefined || !this.inLine[next]) return;
    this.take(next);
    this.schedule(next, this.get(next));
  }

  /** The first of each line, parked and not, and on request the oldest, which is the next to reach a ceiling. */
  heads({ oldest }: { oldest: boolean }): Numbered[] {
    const ids = [];
    for (const { parked, scheduled, following } of this.lines)
      ids.push(parked.first(), scheduled.first(), following?.first());
    if (oldest && !ids.includes(this.oldest())) ids.push(this.oldest());
    const heads = [];
    for (const id of ids) if (id !== undefined) heads.push(this.get(id));
    return heads.sort(byDueTimeThenAge);
  }

  /** The next to fall due of those that are not parked. */
  firstScheduled(): number | undefined {
    let first: number | undefined;
    for (const { scheduled } of this.lines) {
      const id = scheduled.first();
      if (id !== undefined && (first === undefined || this.dueBefore(id, first))) first = id;
    }
    return first;
  }

  /** Of the parked deliveries with the fewest attempts. */
  firstParked(end: 'oldest' | 'newest'): Numbered | null {
    const id = this.probes[end].first();
    return id === undefined ? null : this.get(id);
  }

  private oldest(): number | undefined {
    while (this.floor < this.added && !this.inLine[this.floor]) this.floor++;
    return this.floor < this.added ? this.floor : undefined;
  }

  private priorityOf(id: number): Priority {
    return this.traffic.priorities?.[id] ?? 'normal';
  }

  /** Made when it is first needed, since most runs have one priority. */
  private lineOf(id: number): Line {
    return (this.byTrack[this.track[id] === 'first' ? 'first' : 'held'][this.priorityOf(id)] ??= this.addLine());
  }

  private addLine(): Line {
    const heap = (): Heap => new Heap(this.inLine.length, (a, b) => this.dueBefore(a, b));
    const line = { scheduled: heap(), parked: heap(), following: this.keyLines && heap() };
    this.lines.push(line);
    return line;
  }

  private dueBefore(a: number, b: number): boolean {
    return (this.dueTime(a) - this.dueTime(b) || a - b) < 0;
  }
}
