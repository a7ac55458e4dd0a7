/** An event type's JSON Schemas, by version. */
export type Schemas = Record<string, Record<string, unknown>>;

export function newestVersion(schemas: Schemas | null | undefined): string | undefined {
  return Object.keys(schemas ?? {})
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
}

export function newestExamples(schemas: Schemas | null | undefined): unknown[] {
  const examples = schemas?.[newestVersion(schemas) ?? '']?.examples;
  return Array.isArray(examples) ? examples : [];
}
