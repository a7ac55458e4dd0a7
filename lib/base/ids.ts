import { randomInt } from 'node:crypto';
import { encodeTime, monotonicFactory } from 'ulid';
import type { Instant } from '@/policy/time';

// The library's own source asks the system for each character, which took 4% of a busy worker's time.
const random = (): number => randomInt(256) / 256;

let nextUlid = monotonicFactory(random);
let latest: Instant = 0;

/** `dlv_01J…`: ids with one prefix sort by `now`, and within a millisecond in the order that they were made. */
export function newId(prefix: string, now: Instant): string {
  // The factory never goes back in time, but a corrected or a moved clock does.
  if (now < latest) nextUlid = monotonicFactory(random);
  latest = now;
  return `${prefix}_${nextUlid(now)}`;
}

/** Sorts before every id made at `instant` or later, and after every earlier one. Turns a time range into a key range. */
export function firstIdAt(prefix: string, instant: Instant): string {
  return `${prefix}_${encodeTime(Math.max(0, instant))}`;
}
