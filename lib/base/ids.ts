import { randomInt } from 'node:crypto';
import { encodeTime, MAX_ULID, monotonicFactory } from 'ulid';
import type { Instant } from '@/policy/time';

// The library's own source asks the system for each character, which took 4% of a busy worker's time.
const random = (): number => randomInt(256) / 256;

const RANDOM_DIGITS = 16;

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
  return `${prefix}_${encodeTime(Math.max(0, instant))}${'0'.repeat(RANDOM_DIGITS)}`;
}

/** Sorts after every id. */
export function lastId(prefix: string): string {
  return `${prefix}_${MAX_ULID}`;
}

/** Deliveries and attempts are so many that their ids are stored as 16 bytes, in a `uuid`, which sorts the same. */
export type PackedPrefix = 'dlv' | 'atmpt';

const SPELT = /^([a-z]+)_([0-7][0-9A-HJKMNP-TV-Z]{25})$/;
const DIGITS = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

// Eight of an id's digits are ten in hex, and fit in a number. The library's way takes several times as long.
const PARTS = [
  { digits: [0, 2], hex: [0, 2] },
  { digits: [2, 10], hex: [2, 12] },
  { digits: [10, 18], hex: [12, 22] },
  { digits: [18, 26], hex: [22, 32] },
] as const;

/** For a statement's parameter. Text that is no such id gives null, which equals no row's. */
export function packId(prefix: PackedPrefix, id: string): string | null {
  const [, given, ulid] = SPELT.exec(id) ?? [];
  if (given !== prefix || !ulid) return null;
  let packed = '';
  for (const { digits, hex } of PARTS) {
    let value = 0;
    for (let at = digits[0]; at < digits[1]; at++) value = value * 32 + DIGITS.indexOf(ulid.charAt(at));
    packed += value.toString(16).padStart(hex[1] - hex[0], '0');
  }
  return packed;
}

export function packIds(prefix: PackedPrefix, ids: string[]): string[] {
  return ids.flatMap((id) => packId(prefix, id) ?? []);
}

export function spellId(prefix: PackedPrefix, uuid: string): string {
  const packed = uuid.replaceAll('-', '');
  let id = `${prefix}_`;
  for (const { digits, hex } of PARTS) id += encodeTime(parseInt(packed.slice(...hex), 16), digits[1] - digits[0]);
  return id;
}
