const escapeLike = (text: string): string => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * ILIKE patterns that find `text` in a stored payload. That keeps its publisher's spelling, and Python and PHP write
 * "Ş" as \u015e, PHP "/" as \/, and Go "&" as \u0026. ILIKE cannot fold an escaped letter, hence the cases.
 */
export function searchPatterns(text: string): string[] {
  const cases = [text, text.toLowerCase(), text.replace(/(?<!\p{L})\p{L}/gu, (first) => first.toUpperCase())];
  const spellings = cases.flatMap((each) => {
    const json = JSON.stringify(each).slice(1, -1);
    const ascii = json.replace(/[^ -~]/g, escapeUnit);
    return [json, ascii, ascii.replaceAll('/', '\\/'), json.replace(/[<>&]/g, escapeUnit)];
  });
  const foldAscii = (each: string): string => each.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return [...new Set([text, ...spellings].map(foldAscii))].map(escapeLike);
}
