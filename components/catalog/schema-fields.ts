import { type Node, parseTree } from 'jsonc-parser';
import { itemsOf, membersOf } from '@/policy/event-schemas';
import { nodeAt } from '@/policy/highlights';

export interface SchemaField {
  /** Such as `items[].sku`. */
  path: string;
  type: string;
  required: boolean;
  description: string;
}

// A few definitions that each use the next twice name more fields than any page can show.
export const MAX_FIELDS = 500;
const MAX_DEPTH = 32;

/** One of the schemas that together describe a value. A `choice` is under `anyOf` or `oneOf`, and `name` is its `$ref`'s. */
type Part = { keywords: Map<string, Node>; node: Node; choice: boolean; name?: string };

const stringOf = (node: Node | undefined): string => (node?.type === 'string' ? String(node.value) : '');
const under = (parts: Part[], keyword: string): Node[] => parts.flatMap(({ keywords }) => keywords.get(keyword) ?? []);

function targetOf(root: Node, ref: string): Node | undefined {
  try {
    return /^#(\/|$)/.test(ref) ? nodeAt(root, decodeURIComponent(ref.slice(1))) : undefined;
  } catch {
    return undefined;
  }
}

/** The schemas themselves and all that they lead to by `$ref`, `allOf`, `anyOf` and `oneOf`, each once. */
function partsOf(root: Node, schemas: Node[]): Part[] {
  const parts = new Map<Node, Part>();
  function add(node: Node | undefined, choice: boolean, depth: number, name?: string): void {
    if (!node || parts.has(node) || depth > MAX_DEPTH) return;
    const keywords = membersOf(node);
    parts.set(node, { keywords, node, choice, name });
    const ref = stringOf(keywords.get('$ref'));
    add(targetOf(root, ref), choice, depth + 1, ref === '#' ? undefined : ref.split('/').at(-1));
    for (const keyword of ['allOf', 'anyOf', 'oneOf'])
      for (const each of itemsOf(keywords.get(keyword))) add(each, choice || keyword !== 'allOf', depth + 1);
  }
  for (const schema of schemas) add(schema, false, 0);
  return [...parts.values()];
}

function typesOf(text: string, root: Node, { keywords, name }: Part): string[] {
  const [constant, type, ref] = [keywords.get('const'), keywords.get('type'), stringOf(keywords.get('$ref'))];
  const values = constant ? [constant] : itemsOf(keywords.get('enum'));
  if (values.length > 0) return values.map(({ offset, length }) => text.slice(offset, offset + length));
  // Another document's definition is never fetched.
  if (ref && !targetOf(root, ref)) return [ref];
  const implied = keywords.has('properties') ? ['object'] : keywords.has('items') ? ['array'] : [];
  const types = type ? [type, ...itemsOf(type)].map(stringOf).filter(Boolean) : implied;
  return types.map((each) => (each === 'object' && name ? `object (${name})` : each));
}

function isRequired(parts: Part[], name: string): boolean {
  const demands = ({ keywords }: Part): boolean =>
    itemsOf(keywords.get('required')).some(({ value }) => value === name);
  const choices = parts.filter(
    ({ choice, keywords }) => choice && (keywords.has('properties') || keywords.has('required')),
  );
  return parts.some((part) => !part.choice && demands(part)) || (choices.length > 0 && choices.every(demands));
}

/** A value whose fields are still to be listed. They go `into` the list of the field that holds it. */
type Unlisted = { all: Part[]; path: string; within: Node[][]; into: Nested[] };
type Nested = { field: SchemaField; inner: Nested[] };

const flatten = (nested: Nested[]): SchemaField[] => nested.flatMap(({ field, inner }) => [field, ...flatten(inner)]);

/**
 * The fields that a JSON Schema names, each followed by its own. Of too many, the deepest are left out.
 * Whoever wrote it, it may hold anything, and refer to itself.
 */
export function fieldsOf(text: string): { fields: SchemaField[]; cut: boolean } {
  const root = parseTree(text);
  if (!root) return { fields: [], cut: false };
  const top: Nested[] = [];
  const unlisted: Unlisted[] = [{ all: partsOf(root, [root]), path: '', within: [], into: top }];
  let [count, cut] = [0, false];
  for (const { all, path, within, into } of unlisted) {
    const parts = all.filter(({ node }) => !within.some((outer) => outer.includes(node)));
    if (parts.length === 0) continue;
    if (within.length === MAX_DEPTH) {
      cut = true;
      continue;
    }
    const inside = [...within, parts.map(({ node }) => node)];
    const properties = new Map<string, Node[]>();
    for (const [name, schema] of under(parts, 'properties').flatMap((node) => [...membersOf(node)]))
      properties.set(name, [...(properties.get(name) ?? []), schema]);
    for (const [name, schemas] of properties) {
      if (count++ === MAX_FIELDS) return { fields: flatten(top), cut: true };
      const own = partsOf(root, schemas);
      const field = {
        path: path ? `${path}.${name}` : name,
        type: [...new Set(own.flatMap((part) => typesOf(text, root, part)))].join(' | '),
        required: isRequired(parts, name),
        description: stringOf(under(own, 'description')[0]),
      };
      const inner: Nested[] = [];
      into.push({ field, inner });
      unlisted.push({ all: own, path: field.path, within: inside, into: inner });
    }
    unlisted.push({ all: partsOf(root, under(parts, 'items')), path: `${path}[]`, within: inside, into });
  }
  return { fields: flatten(top), cut };
}
