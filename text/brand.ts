/** What a text's `{brand}` says until the operator gives a name. Turkish texts put no suffix on it, which depends on its vowels. */
export const OWN_NAME = 'Teslim';

/** As an ICU message spells it: an apostrophe twice, and braces and angle brackets inside one quotation. */
const literal = (text: string): string => text.replaceAll("'", "''").replace(/[{}<>](.*[{}<>])?/, "'$&'");

/** ICU messages with these values filled in once, so that no caller has to pass them. */
export function withValues<Texts>(texts: Texts, values: Record<string, string>): Texts {
  const filled = JSON.stringify(texts).replace(/\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(values, name) ? JSON.stringify(literal(values[name] ?? '')).slice(1, -1) : whole,
  );
  return JSON.parse(filled) as Texts;
}
