import { MASK } from './check-url';
import { CUT_ESCAPE, type Reading, readingsOf } from './unescape';

// A shorter value, such as "1" or "tr", cannot be told from the rest of a response.
const MIN_ECHO_LENGTH = 4;
// A part of a value this long may be the secret by itself: the token after "Bearer", or one cookie of several.
const MIN_PART_LENGTH = 8;

// What a header says in everyone's words is no secret, and ordinary answers are full of it.
const COMMON = [
  /^(true|false|null|none|enabled|disabled|default|json|gzip|deflate|identity|no-cache|no-store|utf-8|webhooks?|teslim)$/i,
  /^(prod|production|live|sandbox|staging|test|development)$/i,
  /^(\*\/\*|(application|text)\/[a-z*][a-z.+-]*|charset=[\w-]+|q=[\d.]+)$/i,
  // A language, and a date as an API's version.
  /^[a-z]{2}(-[A-Z]{2})?$|^20\d\d-[01]\d-[0-3]\d$/,
];

type Range = [start: number, end: number];

export function withParts(value: string): string[] {
  return [value, ...value.split(/[\s;,="]+/).filter((part) => part.length >= MIN_PART_LENGTH)];
}

function mayBeSecret(value: string): boolean {
  const isCommon = (item: string): boolean => COMMON.some((pattern) => pattern.test(item.trim()));
  return value.length >= MIN_ECHO_LENGTH && !value.split(/[,;]/).every(isCommon);
}

// A form spells a space as a plus.
const plusAsSpace = (text: string): string => text.replaceAll('+', ' ');

/** What to look for in a response: each secret by its characters, and by its bytes in UTF-8. */
export function echoesOf(secrets: string[]): string[] {
  const spellings = secrets.filter(mayBeSecret).flatMap((secret) => [secret, Buffer.from(secret).toString('latin1')]);
  return [...new Set(spellings.map(plusAsSpace))];
}

/** How many of the echo's first characters end the text, by Knuth, Morris and Pratt's table. */
function overlapOf(text: string, echo: string): number {
  const joined = `${echo.slice(0, text.length)}\uffff${text.slice(-echo.length)}`;
  const borders = [0];
  let length = 0;
  for (let at = 1; at < joined.length; at++) {
    while (length > 0 && joined[at] !== joined[length]) length = borders[length - 1] ?? 0;
    if (joined[at] === joined[length]) length++;
    borders.push(length);
  }
  return Math.min(length, text.length);
}

function findEchoes({ text: spelt, places }: Reading, echoes: string[], cut: boolean): Range[] {
  const text = plusAsSpace(spelt);
  const endings = cut ? new Set([text, text.replace(CUT_ESCAPE, '')]) : [];
  const found: Range[] = [];
  const add = (start: number, end: number): unknown => found.push([places?.[start] ?? start, places?.[end] ?? end]);
  for (const echo of echoes) {
    for (let at = text.indexOf(echo); at >= 0; at = text.indexOf(echo, at + echo.length)) add(at, at + echo.length);
    for (const ending of endings) {
      const overlap = overlapOf(ending, echo);
      if (overlap >= MIN_ECHO_LENGTH) add(ending.length - overlap, text.length);
    }
  }
  return found;
}

/**
 * Masks each echo, however its characters are escaped. `bytes` has one character for each byte. If it was `cut`, it may
 * end in the first part of an echo.
 */
export function maskEchoes(bytes: string, echoes: string[], cut = false): string {
  const ranges = readingsOf(bytes).flatMap((reading) => findEchoes(reading, echoes, cut));
  let masked = '';
  let done = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= done) masked += bytes.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + bytes.slice(done);
}
