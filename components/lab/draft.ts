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

export type FieldKind = 'text' | 'number' | 'list';

/** Text that is no number stays text, for the schema to refuse by name. */
export function valueOfText(kind: FieldKind, typed: string): unknown {
  const text = typed.trim();
  if (text === '') return undefined;
  if (kind === 'list') return text.split(/\s*,[\s,]*/).filter(Boolean);
  return kind === 'number' && Number.isFinite(Number(text)) ? Number(text) : text;
}
