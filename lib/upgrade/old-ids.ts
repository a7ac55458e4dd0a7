// Release 0.1 stored a delivery's and an attempt's id as it is spelt. These do in SQL what `packId` does.

const DIGITS = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

// The value of each digit, at the place of its character's code.
const VALUES = Buffer.from(
  Array.from({ length: 256 }, (_, code) => Math.max(0, DIGITS.indexOf(String.fromCharCode(code)))),
).toString('hex');

export const isOldIdSql = (prefix: string, id: string): string => `${id} ~ '^${prefix}_[0-7][${DIGITS}]{25}$'`;

/** The uuid for `id`, given its `textsend` in the column `bytes`. Text that is no such id raises an error. */
export function packIdSql(prefix: string, id: string, bytes: string): string {
  const digit = (place: number): string =>
    `get_byte('\\x${VALUES}', get_byte(${bytes}, ${prefix.length + 1 + place}))::bigint`;
  const half = (last: number, shift: number): string =>
    Array.from({ length: 13 }, (_, n) => `(${digit(last - n)} << ${5 * n + shift})`).join(' | ');
  // The fourteenth digit has one bit in the upper half, and four in the lower.
  const hex = `encode(int8send(${half(12, 1)} | (${digit(13)} >> 4)) || int8send(${half(25, 0)}), 'hex')`;
  return `(case when ${isOldIdSql(prefix, id)} then ${hex} else 'no id: ' || ${id} end)::uuid`;
}
