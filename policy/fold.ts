// Normalising sorts each run of combining marks by insertion, which is quadratic. As Unicode's stream-safe format does,
// a joiner goes in after more of them than any language uses.
const LONG_RUN_OF_MARKS = /\p{M}{30}/gu;

// The dot that İ leaves on its i, and the accent that Greek does not write on capitals.
const LOST_WITH_CASE = /(?<=i)\u0307|(?<=[α-ω]\u0308?)\u0301/g;

/** One spelling for all texts that differ only in case or in how a letter is composed, whatever their language. */
export function fold(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  const decomposed = text.replace(LONG_RUN_OF_MARKS, '$&\u034f').normalize('NFD');
  // By way of capitals, ı meets i and ß meets ss.
  const lower = decomposed.toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll('ς', 'σ').replace(LOST_WITH_CASE, '').normalize('NFC');
}

/** Whether any of the texts holds what was typed, in any case. For names and other short texts. */
export function holdsTyped(typed: string, ...texts: (string | null | undefined)[]): boolean {
  const wanted = fold(typed.trim());
  return texts.some((text) => fold(text ?? '').includes(wanted));
}
