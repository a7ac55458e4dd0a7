import { fold } from './fold';

// Bounded, so that the matcher's stack is too. The halves of a surrogate pair meet again when the runs are joined.
const ESCAPES = /(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt])){1,1000}/g;

/** A payload keeps its publisher's spelling, and Python and PHP write "Ş" as \u015e, PHP "/" as \/, and Go "&" as \u0026. */
function unescape(json: string): string {
  return json.replace(ESCAPES, (run) => JSON.parse(`"${run}"`) as string);
}

/** Without the white space that formatting adds. A copied piece may begin inside a string, so strings lose theirs too. */
function unformat(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').replace(/(?<=[{}[\],:]) | (?=[{}[\],:])/g, '');
}

/**
 * Knuth, Morris and Pratt's search, which reads each character once. `includes` starts again at every place for a long
 * pattern that nearly fits.
 */
function finderOf(pattern: string): (text: string) => boolean {
  const borders = [0];
  const extend = (length: number, code: number): number => {
    while (length > 0 && pattern.charCodeAt(length) !== code) length = borders[length - 1] ?? 0;
    return pattern.charCodeAt(length) === code ? length + 1 : 0;
  };
  for (let at = 1; at < pattern.length; at++) borders.push(extend(borders[at - 1] ?? 0, pattern.charCodeAt(at)));
  return (text) => {
    let length = 0;
    for (let at = 0; at < text.length && length < pattern.length; at++) length = extend(length, text.charCodeAt(at));
    return length === pattern.length;
  };
}

/** Tells whether JSON text holds what was typed, or was copied from it, raw or formatted. Its cost is linear in the text. */
export function searchFor(typed: string): (json: string) => boolean {
  const finders = [...new Set([typed, unescape(typed)])].map((each) => finderOf(unformat(fold(each))));
  return (json) => {
    const text = unformat(fold(unescape(json)));
    return finders.some((finds) => finds(text));
  };
}
