import { fold } from './fold';

// Bounded, so that the matcher's stack is too. The halves of a surrogate pair meet again when the runs are joined.
const ESCAPES = /(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt])){1,1000}/g;

/** A payload keeps its publisher's spelling, and Python and PHP write "Ş" as \u015e, PHP "/" as \/, and Go "&" as \u0026. */
export function unescape(json: string): string {
  return json.replace(ESCAPES, (run) => JSON.parse(`"${run}"`) as string);
}

/** Without the white space that formatting adds. A copied piece may begin inside a string, so strings lose theirs too. */
function unformat(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').replace(/(?<=[{}[\],:]) | (?=[{}[\],:])/g, '');
}

const FOUND = -1;

/**
 * Knuth, Morris and Pratt's search, which reads each character once. `includes` starts again at every place for a long
 * pattern that nearly fits. It takes and gives the length that has matched so far, so a text can come in pieces.
 */
function finderOf(pattern: string): (length: number, text: string) => number {
  const borders = [0];
  const extend = (length: number, code: number): number => {
    while (length > 0 && pattern.charCodeAt(length) !== code) length = borders[length - 1] ?? 0;
    return pattern.charCodeAt(length) === code ? length + 1 : 0;
  };
  for (let at = 1; at < pattern.length; at++) borders.push(extend(borders[at - 1] ?? 0, pattern.charCodeAt(at)));
  return (length, text) => {
    for (let at = 0; at < text.length && length < pattern.length; at++) length = extend(length, text.charCodeAt(at));
    return length === pattern.length ? FOUND : length;
  };
}

// Between two such characters, and outside an escape, a cut changes nothing that `unescape`, `fold` or `unformat` does.
const CUT = /(?<=[^\s\p{M}\p{Cs}\u1100-\u11ff])(?<!\\[^]{0,5})(?=[^\s\\\p{M}\p{Cs}\u1100-\u11ff])/gu;

function* piecesOf(text: string, length: number): Generator<string> {
  for (let start = 0; start < text.length;) {
    // Inside a surrogate pair, a search starts at the pair.
    CUT.lastIndex = start + length + 1;
    const end = CUT.exec(text)?.index ?? text.length;
    yield text.slice(start, end);
    start = end;
  }
}

/**
 * Tells whether JSON text holds what was typed, or was copied from it, raw or formatted. Its cost is linear in the text.
 * It awaits `pause` each time that it has read about `pieceLength` characters.
 */
export function searchFor(
  typed: string,
  pause: () => Promise<unknown>,
  pieceLength = 8192,
): (json: string) => Promise<boolean> {
  const finders = [...new Set([typed, unescape(typed)])].map((each) => finderOf(unformat(fold(each))));
  let read = 0;
  return async (json) => {
    let lengths = finders.map(() => 0);
    for (const piece of piecesOf(json, pieceLength)) {
      const text = unformat(fold(unescape(piece)));
      lengths = finders.map((find, index) => find(lengths[index] ?? 0, text));
      if (lengths.includes(FOUND)) return true;
      if ((read += piece.length) < pieceLength) continue;
      read = 0;
      await pause();
    }
    return false;
  };
}
