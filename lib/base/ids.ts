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

const SPELT = /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/;

type Base = { bits: number; digits: Buffer; values: Uint8Array };

function baseOf(alphabet: string): Base {
  const [digits, values] = [Buffer.from(alphabet), new Uint8Array(128)];
  digits.forEach((code, value) => (values[code] = value));
  return { bits: Math.log2(alphabet.length), digits, values };
}

const [SPELLING, HEX] = [baseOf('0123456789ABCDEFGHJKMNPQRSTVWXYZ'), baseOf('0123456789abcdef')];
const written = Buffer.alloc(32);

/** The same number in `length` digits of another base. The library's way would take a tenth of a busy worker's time. */
function convert(text: string, from: Base, to: Base, length: number): string {
  let [carried, bits, next] = [0, 0, text.length];
  for (let place = length - 1; place >= 0; place--) {
    for (; bits < to.bits && next > 0; bits += from.bits)
      carried |= (from.values[text.charCodeAt(--next)] ?? 0) << bits;
    written[place] = to.digits[carried & (to.digits.length - 1)] ?? 0;
    carried >>= to.bits;
    bits -= to.bits;
  }
  return written.toString('latin1', 0, length);
}

/** For a statement's parameter. Text that is no such id gives null, which equals no row's. */
export function packId(prefix: PackedPrefix, id: string): string | null {
  const spelt = id.slice(prefix.length + 1);
  return id.startsWith(`${prefix}_`) && SPELT.test(spelt) ? convert(spelt, SPELLING, HEX, 32) : null;
}

export function packIds(prefix: PackedPrefix, ids: string[]): string[] {
  return ids.flatMap((id) => packId(prefix, id) ?? []);
}

export function spellId(prefix: PackedPrefix, uuid: string): string {
  return `${prefix}_${convert(uuid.replaceAll('-', ''), HEX, SPELLING, 26)}`;
}
