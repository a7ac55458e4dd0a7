import { MASK } from './check-url';

// A shorter value, such as "1" or "tr", cannot be told from the rest of a response.
const MIN_ECHO_LENGTH = 4;
// A part of a value this long may be the secret by itself: the token after "Bearer", or one cookie of several.
const MIN_PART_LENGTH = 8;

const HTML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

export function withParts(value: string): string[] {
  return [value, ...value.split(/[\s;,="]+/).filter((part) => part.length >= MIN_PART_LENGTH)];
}

function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const asciiJson = json.replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const html = value.replace(/[&<>"']/g, (mark) => HTML_ENTITIES[mark] ?? mark);
  const query = new URLSearchParams({ '': value }).toString().slice(1);
  return [value, json, asciiJson, asciiJson.replaceAll('/', '\\/'), html, query, query.replaceAll('+', '%20')].flatMap(
    (text) => [text, Buffer.from(text).toString('latin1')],
  );
}

/** How a response may quote these secrets, with one character for each byte. Longest first, so that none is left in pieces. */
export function echoesOf(secrets: string[]): string[] {
  const spellings = secrets.filter((secret) => secret.length >= MIN_ECHO_LENGTH).flatMap(spellingsOf);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

/** `bytes` has one character for each byte. If it was `cut`, it may end in the first part of an echo. */
export function maskEchoes(bytes: string, echoes: string[], cut = false): string {
  const masked = echoes.reduce((text, echo) => text.replaceAll(echo, MASK), bytes);
  if (!cut) return masked;
  let end = masked.length;
  for (const echo of echoes) {
    const opening = echo.slice(0, MIN_ECHO_LENGTH);
    let at = masked.indexOf(opening, masked.length - echo.length);
    while (at >= 0 && !echo.startsWith(masked.slice(at))) at = masked.indexOf(opening, at + 1);
    if (at >= 0) end = Math.min(end, at);
  }
  return end < masked.length ? masked.slice(0, end) + MASK : masked;
}
