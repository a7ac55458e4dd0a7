import { foldAddress, takeAddresses } from './audit';
import { fold } from './fold';
import { searchFor, unescape } from './search';

// What makes it part of another address: `vali@`, `mehmet.ali@`, `.com` for `.co`, and `.com.tr`. A `-`, `_` or `+` does not,
// since keys such as `user-ali@example.com` are made so, and nor does an escape in a URL or in JSON within JSON.
const GOES_BACK = /[\p{Script=Latin}\d]\.?$/u;
const ENDS_IN_ESCAPE = /(?:%(?:25)?[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})$/;
const GOES_ON = /^(?:[a-z\d]|\.[a-z]{2}(?![a-z]))/;
const AROUND = 6;

const IN_A_URL: Record<string, string> = { '@': '(?:@|%40|%2540)', '+': '(?:\\+|%2b|%252b)', '.': '\\.' };

function standsAlone(text: string, { index, 0: found }: RegExpExecArray): boolean {
  const [before, end] = [text.slice(Math.max(0, index - AROUND), index), index + found.length];
  return (!GOES_BACK.test(before) || ENDS_IN_ESCAPE.test(before)) && !GOES_ON.test(text.slice(end, end + AROUND));
}

/**
 * As `searchFor`, for what cannot be undone. An e-mail address names one person, so it is found also as a URL spells
 * it, and not inside someone else's.
 */
export function searchForWhole(typed: string, pause: () => Promise<unknown>): (json: string) => Promise<boolean> {
  if (typed.startsWith('{') || takeAddresses(typed).rest !== '{@0}') return searchFor(typed, pause);
  const address = fold(foldAddress(typed));
  const mayHold = searchFor(address.slice(0, address.search(/[+@]/)), pause);
  const spellings = new RegExp(
    address.replace(/[@+.]/g, (sign) => IN_A_URL[sign] ?? sign),
    'g',
  );
  return async (json) => {
    if (!(await mayHold(json))) return false;
    const text = fold(unescape(json));
    for (const match of text.matchAll(spellings)) if (standsAlone(text, match)) return true;
    return false;
  };
}
