import { type Node, parseTree } from 'jsonc-parser';

// An event type's JSON Schemas are cut and joined as text, since parsing would round an example's long numbers.

const textOf = (text: string, { offset, length }: Node): string => text.slice(offset, offset + length);
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, put = ''): string => text.slice(0, from) + put + text.slice(to);

/** An object's members. Of two equal keys the last counts, as in `JSON.parse`. */
export function membersOf(node: Node | undefined): Map<string, Node> {
  const properties = node?.type === 'object' ? (node.children ?? []) : [];
  return new Map(
    properties.flatMap(({ children: [key, value] = [] }) => (key && value ? [[String(key.value), value]] : [])),
  );
}

export function itemsOf(node: Node | undefined): Node[] {
  return node?.type === 'array' ? (node.children ?? []) : [];
}

/** The text of each member of a JSON object, such as that of each version in `schemas`. */
export function memberTexts(text: string | null = null): Map<string, string> {
  if (text === null) return new Map();
  return new Map([...membersOf(parseTree(text))].map(([key, value]) => [key, textOf(text, value)]));
}

export function newestVersion(versions: Map<string, string>): string | undefined {
  return [...versions.keys()].sort(new Intl.Collator('en', { numeric: true }).compare).at(-1);
}

export function examplesIn(schema: string): string[] {
  return itemsOf(membersOf(parseTree(schema)).get('examples')).map((example) => textOf(schema, example));
}

export function newestSchema(schemas: string | null | undefined): string | undefined {
  const versions = memberTexts(schemas);
  return versions.get(newestVersion(versions) ?? '');
}

export function newestExamples(schemas: string | null | undefined): string[] {
  return examplesIn(newestSchema(schemas) ?? '{}');
}

/** A schema's first example, and the schema without it. Either may be empty. */
export type SchemaParts = { example: string; schema: string };

export function splitSchema(whole = ''): SchemaParts {
  const tree = parseTree(whole);
  const list = membersOf(tree).get('examples');
  const [first, second] = itemsOf(list);
  if (!first || !list?.parent) return { example: '', schema: whole };
  const example = textOf(whole, first);
  if (second) return { example, schema: splice(whole, first.offset, second.offset) };
  const properties = tree?.children ?? [];
  const index = properties.indexOf(list.parent);
  const [before, after] = [properties[index - 1], properties[index + 1]];
  if (before) return { example, schema: splice(whole, endOf(before), endOf(list.parent)) };
  return { example, schema: after ? splice(whole, list.parent.offset, after.offset) : '' };
}

/** The example goes before those that the schema has of its own. Both must be valid JSON, or empty. */
export function joinSchema({ example, schema }: SchemaParts): string {
  if (!example) return schema;
  const tree = parseTree(schema);
  const last = tree?.children?.at(-1);
  if (!last) return `{"examples": [${example}]}`;
  const list = membersOf(tree).get('examples');
  if (!list) return splice(schema, endOf(last), endOf(last), `, "examples": [${example}]`);
  const [first] = itemsOf(list);
  if (first) return splice(schema, first.offset, first.offset, `${example}, `);
  return splice(schema, list.offset, endOf(list), `[${example}]`);
}

/** `schemas` with some parts of one version replaced. A version that is left empty goes. */
export function withParts(schemas: string | undefined, version: string, parts: Partial<SchemaParts>): string {
  const versions = memberTexts(schemas);
  const stored = splitSchema(versions.get(version));
  const whole = joinSchema({ example: parts.example ?? stored.example, schema: parts.schema ?? stored.schema });
  if (whole) versions.set(version, whole);
  else versions.delete(version);
  return joinVersions(versions);
}

export function joinVersions(versions: Map<string, string>): string {
  const members = [...versions].map(([name, text]) => `${JSON.stringify(name)}:${text}`);
  return members.length > 0 ? `{${members.join(',')}}` : 'null';
}
