/** Someone else's text on one line of at most `length` UTF-16 units, with no control character and no half of a pair. */
export function shorten(text: string, length: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, ' ').trim();
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
}
