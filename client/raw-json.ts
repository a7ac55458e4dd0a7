/** JSON text that must keep its bytes: parsing it would round large numbers and reorder keys. */
export class RawJson {
  constructor(readonly text: string) {}
}

const isLeftOut = (value: unknown): boolean =>
  value === undefined || typeof value === 'function' || typeof value === 'symbol';

/** `JSON.stringify`, with each `RawJson` spliced in as it is, and each `bigint` as its digits. */
export function stringifyJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof RawJson) return value.text;
  if (Array.isArray(value)) return `[${Array.from(value, stringifyJson).join(',')}]`;
  if (typeof (value as Date).toJSON === 'function') return JSON.stringify(value);
  let members = '';
  for (const [key, member] of Object.entries(value))
    if (!isLeftOut(member)) members += `,${JSON.stringify(key)}:${stringifyJson(member)}`;
  return `{${members.slice(1)}}`;
}
