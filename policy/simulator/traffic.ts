import type { Priority } from '../priority';
import type { Instant } from '../time';
import { Heap } from './heap';
import type { Scenario } from './scenario';

/** Messages in the order of publishing. A message's index is its number throughout a run. */
export type Traffic = {
  publishedAt: ArrayLike<Instant>;
  types: string[];
  priorities?: (Priority | undefined)[];
  /** Only for an ordered endpoint. */
  keys?: string[];
};

/** Merges the rows by time. At one instant, an earlier row goes first. */
export function trafficOf(rows: Scenario['traffic'], ordered = false): Traffic {
  const total = rows.reduce((sum, row) => sum + row.count, 0);
  const publishedAt = new Float64Array(total);
  const types = new Array<string>(total);
  const priorities = rows.some(({ priority }) => priority) ? new Array<Priority | undefined>(total) : undefined;
  const keys = ordered ? new Array<string>(total) : undefined;

  const cursors = rows.map((row) => ({ ...row, at: row.from, left: row.count }));
  const nextAt = (row: number): Instant => cursors[row]?.at ?? Infinity;
  const waiting = new Heap(rows.length, (a, b) => (nextAt(a) - nextAt(b) || a - b) < 0);
  rows.forEach((_, row) => waiting.add(row));

  for (let message = 0; message < total; message++) {
    const row = waiting.first() ?? 0;
    const cursor = cursors[row];
    if (!cursor) break;
    publishedAt[message] = cursor.at;
    types[message] = cursor.type;
    if (priorities) priorities[message] = cursor.priority;
    if (keys) keys[message] = cursor.orderingKey ?? '';
    waiting.remove(row);
    cursor.at += cursor.every;
    if (--cursor.left > 0) waiting.add(row);
  }
  return { publishedAt, types, priorities, keys };
}
