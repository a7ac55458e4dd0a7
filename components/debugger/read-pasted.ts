// What stands between a header's name and its value in a dump: `Array ( [0] =>`, `string(32)`, `[`.
const WRAPPERS = String.raw`(?:\s*(?:\[\d+\]\s*=>|\d+\s*=>|array(?:\(\d+\)|:\d+)?\s*[({[]|string\(\d+\))|[ \t]*\[)*`;
const VALUE = String.raw`(?:\s*b?(?<quote>["'])(?<quoted>.*?)\k<quote>(?![ \t]*(?::|=>))|(?<bare>[^\r\n"'\]]*))`;

/** JSON writers escape `/`, `+` and `=`, which base64 has, and a log line may hold JSON inside a string. */
function unescape(text: string): string {
  return text.replace(/\\{1,3}(?:(["/])|u([\da-f]{4}))/gi, (_, plain?: string, code = '') =>
    plain ? plain : String.fromCharCode(parseInt(code, 16)),
  );
}

/**
 * A header's value in whatever a program printed: lines, JSON, a curl command, or a dump by PHP, Node, Python or Go.
 * The name may be in any case, and spelt as in PHP's `$_SERVER`.
 */
export function headerIn(pasted: string, name: string): string | undefined {
  const spelt = name.replace(/[^a-z\d]/gi, '[^a-z\\d]');
  const label = String.raw`(?<![\w-])(?:HTTP_)?${spelt}["']?\]?[ \t]*(?:=>|[:=,\t])`;
  const found = new RegExp(label + WRAPPERS + VALUE, 'i').exec(unescape(pasted))?.groups;
  return found?.quoted ?? found?.bare?.trim();
}

/** The body in a log's string literal, of JSON, Node, Python or PHP's `var_dump`. Null if the text is none. */
export function unquoted(pasted: string): string | null {
  const dumped = /^string\(\d+\) "(.*)"$/s.exec(pasted.trim())?.[1];
  if (dumped !== undefined) return dumped;
  const [, ofBytes, , inner] = /^(b?)(["'])(.*)\2$/s.exec(pasted.trim()) ?? [];
  if (inner === undefined) return null;
  const asJson = inner.replace(/\\x([\da-f]{2})|\\(.)|"/gis, (whole, hex?: string, escaped?: string) => {
    if (hex) return `\\u00${hex}`;
    return escaped === "'" ? escaped : escaped ? whole : '\\"';
  });
  try {
    const text = JSON.parse(`"${asJson}"`) as string;
    return ofBytes ? new TextDecoder().decode(Uint8Array.from(text, (byte) => byte.charCodeAt(0))) : text;
  } catch {
    return null;
  }
}

/** Without the quotes or the `WEBHOOK_SECRET=` that were copied with it. */
export function secretIn(pasted: string): string {
  return /wh(?:sec|pk|sk)_[^\s"',;]*/.exec(pasted)?.[0] ?? pasted.replace(/^[\s"']+|["';\s]{1,9}$/g, '');
}

export const isPublicKey = (secret: string): boolean => secret.startsWith('whpk_');
