/** A text with some of its escapes undone. `places[i]` is where its character `i` began in the original, and the last is the end. */
export type Reading = { text: string; places?: number[] };

const JSON_ESCAPE = /\\u[\da-f]{4}|\\x[\da-f]{2}|\\[\\/"'t]/gi;
const HTML_ESCAPE = /&#\d{1,6};|&#x[\da-f]{1,6};|&(?:amp|lt|gt|quot|apos);/gi;
const URL_ESCAPE = /%[\da-f]{2}/gi;
const KINDS = [JSON_ESCAPE, HTML_ESCAPE, URL_ESCAPE];
const ANY_ESCAPE = new RegExp(KINDS.map(({ source }) => source).join('|'), 'gi');

/** The start of an escape, at the end of a text that was cut. */
export const CUT_ESCAPE = /(\\([ux][\da-f]{0,3})?|&#?\w{0,7}|%[\da-f]?)$/i;

const NAMED: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
  '\\t': '\t',
};

function characterOf(escape: string): string {
  const [, hex, decimal] = /^(?:\\[ux]|&#x|%)([\da-f]+)|^&#(\d+)/i.exec(escape) ?? [];
  if (hex ?? decimal) return String.fromCharCode(hex ? parseInt(hex, 16) : Number(decimal));
  return NAMED[escape.toLowerCase()] ?? escape.slice(-1);
}

function undo({ text, places }: Reading, escapes: RegExp): Reading {
  const kept: number[] = [];
  let next = 0;
  const keepUpTo = (last: number): void => {
    for (; next <= last; next++) kept.push(places?.[next] ?? next);
  };
  const plain = text.replace(escapes, (escape, at: number) => {
    keepUpTo(at);
    next = at + escape.length;
    return characterOf(escape);
  });
  keepUpTo(text.length);
  return { text: plain, places: kept };
}

/**
 * The text as it stands; with the escapes of JSON, of HTML or of a URL undone, each kind alone, since a secret may hold
 * what looks like another kind's; and with all undone, once and twice, as for an HTML page inside JSON.
 */
export function readingsOf(text: string): Reading[] {
  const original = { text };
  const kinds = KINDS.filter((escapes) => text.search(escapes) >= 0);
  if (kinds.length === 0) return [original];
  const once = undo(original, ANY_ESCAPE);
  const alone = kinds.length > 1 ? kinds.map((escapes) => undo(original, escapes)) : [];
  return [original, ...alone, once, undo(once, ANY_ESCAPE)];
}
