import { Ajv2020 } from 'ajv/dist/2020.js';
import { Decimal, type Fields, isFields, type Json } from '@/policy/payload-filter/exact-json';
import { childOf, DocumentFault, type Placed } from './document';

// Draft 4 to 2020-12 and OpenAPI 3.0 never give one spelling two meanings, so all are read alike, as 2020-12.

const IN_PLACE = ['not', 'if', 'then', 'else', 'allOf', 'anyOf', 'oneOf', 'dependentSchemas', 'dependencies'];
const BY_NAME = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems', 'items'];
const SINGLE = [
  ...['not', 'if', 'then', 'else', 'items', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames', 'contentSchema'],
];

/** Whether the schemas under this keyword are about the value itself, and not about a part of it. */
export const appliesInPlace = (keyword: string): boolean => IN_PLACE.includes(keyword);

/** A copy of one schema's keywords, with each schema directly under it replaced. */
export function mapSubschemas(schema: Placed<Fields>, map: (sub: Placed, keyword: string) => Json): Fields {
  const entries = Object.entries(schema.value).map(([keyword, value]): [string, Json] => {
    const under = (key: string | number): Json => map(childOf(childOf(schema, keyword), key), keyword);
    if (Array.isArray(value)) return [keyword, LISTS.includes(keyword) ? value.map((_, index) => under(index)) : value];
    if (!isFields(value)) return [keyword, value];
    if (SINGLE.includes(keyword)) return [keyword, map(childOf(schema, keyword), keyword)];
    if (!BY_NAME.includes(keyword)) return [keyword, value];
    const listsNames = (name: string): boolean => keyword === 'dependencies' && Array.isArray(value[name]);
    const members = Object.entries(value).map(([name, sub]) => [name, listsNames(name) ? sub : under(name)]);
    return [keyword, Object.fromEntries(members) as Fields];
  });
  return Object.fromEntries(entries);
}

/** One schema's keywords as 2020-12 spells them, but for `nullable`. */
export function respell({ example, additionalItems, ...schema }: Fields): Fields {
  if (schema.examples === null) delete schema.examples;
  if (example !== undefined) schema.examples ??= [example];
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    schema.items = additionalItems ?? true;
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[flag] !== 'boolean') continue;
    const value = schema[flag] ? schema[bound] : undefined;
    delete schema[flag];
    if (value === undefined) continue;
    schema[flag] = value;
    delete schema[bound];
  }
  return schema;
}

/** OpenAPI 3.0's `nullable`, as its authors mean it: null passes, whatever else the schema says. */
export function withNull({ nullable, ...schema }: Fields): Fields {
  if (nullable !== true) return schema;
  if (['$ref', 'const', ...IN_PLACE].some((keyword) => keyword in schema)) {
    const { description, ...rest } = schema;
    return { ...(description !== undefined && { description }), anyOf: [rest, { type: 'null' }] };
  }
  if (schema.type) schema.type = [...new Set([schema.type, 'null'].flat())];
  if (Array.isArray(schema.enum)) schema.enum = [...new Set([...schema.enum, null])];
  return schema;
}

/** Many published patterns have escapes, such as `\_`, that are only allowed without Unicode mode. */
export function regExpOf(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}

let ajv: Ajv2020 | undefined;

/** Throws unless a schema's own keywords are valid. Those under it are each checked in their turn. */
export function checkKeywords(schema: Placed<Fields>): void {
  const own = respell(mapSubschemas(schema, () => true));
  for (const [keyword, value] of Object.entries(own))
    if (value instanceof Decimal) own[keyword] = Number(value.literal);
  // Earlier drafts allow a fragment in an `$id`, and `$schema` would choose another meta-schema.
  const { $id, $schema, $recursiveAnchor, ...keywords } = own;
  ajv ??= new Ajv2020({ strict: false });
  const [error] = ajv.validateSchema(keywords) ? [] : (ajv.errors ?? []);
  if (error) {
    const allowed = error.keyword === 'enum' ? ` (${(error.params.allowedValues as string[]).join(', ')})` : '';
    throw new DocumentFault('schema-invalid', schema.at + error.instancePath, { why: `${error.message}${allowed}` });
  }
  const named = childOf(schema, 'patternProperties');
  const patterns = Object.keys(named.value ?? {}).map((value): Placed => ({ value, at: childOf(named, value).at }));
  for (const { value, at } of [childOf(schema, 'pattern'), ...patterns]) {
    try {
      if (typeof value === 'string') regExpOf(value);
    } catch {
      throw new DocumentFault('schema-bad-pattern', at);
    }
  }
}
