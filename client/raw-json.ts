/** JSON text that must keep its bytes: parsing it would round large numbers and reorder keys. */
export class RawJson {
  constructor(readonly text: string) {}
}

/** `JSON.stringify` for plain data, with each `RawJson` spliced in as it is. */
export function stringifyJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (value instanceof RawJson) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(',')}]`;
  let members = '';
  for (const [key, member] of Object.entries(value))
    if (member !== undefined) members += `,${JSON.stringify(key)}:${stringifyJson(member)}`;
  return `{${members.slice(1)}}`;
}
