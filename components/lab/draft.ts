import { visit } from 'jsonc-parser';

/** A policy as it is being typed, which need not be valid. */
export type Draft = unknown;

export type Steps = (string | number)[];

export function valueAt(draft: Draft, [step, ...rest]: Steps): unknown {
  if (step === undefined) return draft;
  return typeof draft === 'object' && draft !== null
    ? valueAt((draft as Record<string, unknown>)[step], rest)
    : undefined;
}

/** A copy with one value set, or taken out if it is undefined. */
export function withValue(draft: Draft, [step, ...rest]: Steps, value: unknown): Draft {
  if (step === undefined) return value;
  const changed = withValue(valueAt(draft, [step]), rest, value);
  if (Array.isArray(draft))
    return draft.flatMap((each: unknown, index) => (index === step ? [changed ?? []].flat() : [each]));
  const entries = Object.entries({ ...(typeof draft === 'object' && draft), [step]: changed });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

export type FieldKind = 'text' | 'whole' | 'number' | 'list';

// A whole number takes no separator, since "1.000" is a thousand to some and one to others. A fraction takes either.
const NUMBER_FORMS = { whole: /^-?\d+$/, number: /^-?(\d+[.,]?|\d*[.,]\d+)$/ };

/** Text that is no number stays text, for the schema to refuse by name. */
export function valueOfText(kind: FieldKind, typed: string): unknown {
  const text = typed.trim();
  if (text === '') return undefined;
  if (kind === 'list') return text.split(/\s*[,;][\s,;]*/).filter(Boolean);
  return kind !== 'text' && NUMBER_FORMS[kind].test(text) ? Number(text.replace(',', '.')) : text;
}

export type Place = { line: number; column: number };

/** The draft in JSON text, or the place of its first syntax error. */
export function draftOfJson(typed: string): { draft: Draft } | { brokenAt: Place } {
  const text = typed.replace(/^\uFEFF/, '');
  const errors: Place[] = [];
  const onError = (_code: number, _offset: number, _length: number, line: number, column: number): void =>
    void errors.push({ line: line + 1, column: column + 1 });
  visit(text, { onError }, { disallowComments: true });
  return errors[0] ? { brokenAt: errors[0] } : { draft: JSON.parse(text) };
}
