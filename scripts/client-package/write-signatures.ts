import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;
type Content = { content?: Record<string, { schema: Schema }> };
type Operation = {
  summary: string;
  description: string;
  parameters: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
};
export type OpenApi = {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
};

// The document has Svix's names for these two, and client/ has ours.
const NAMES: Record<string, string> = { HttpErrorOut: 'ErrorOut', HTTPValidationError: 'ValidationErrorOut' };

const nameOf = (id: string): string => NAMES[id] ?? id.replace(/^__/, '').replace(/^./, (first) => first.toUpperCase());

function commentOf(...sentences: (string | false | undefined)[]): string {
  const text = sentences.flatMap((each) => (each ? each.replace(/\.?$/, '.') : [])).join(' ');
  return text && `/** ${text.replaceAll('*/', '*\\/')} */\n`;
}

function objectOf({ properties = {}, required = [], additionalProperties: others }: Schema): string {
  const fields = Object.entries(properties as Record<string, Schema>).map(([name, field]) => {
    const described = field.description ?? field.anyOf?.[0]?.description;
    const isRequired = required.includes(name);
    const preset = !isRequired && field.default !== undefined && `By default \`${JSON.stringify(field.default)}\``;
    return `${commentOf(described, preset)}${JSON.stringify(name)}${isRequired ? '' : '?'}: ${typeOf(field)};`;
  });
  if (fields.length === 0) return `Record<string, ${typeOf(others)}>`;
  return `{\n${fields.join('\n')}${others ? '\n[name: string]: unknown;' : ''}\n}`;
}

function unionOf(schemas: (Schema | boolean)[]): string {
  const types = new Set(schemas.map(typeOf));
  return types.has('unknown') ? 'unknown' : [...types].join(' | ');
}

function typeOf(schema: Schema | boolean | undefined): string {
  if (typeof schema !== 'object') return schema === false ? 'never' : 'unknown';
  const { $ref, anyOf, oneOf, allOf, type, items, prefixItems } = schema;
  if ($ref) return nameOf($ref.replace(/.*\//, ''));
  if ('const' in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (anyOf ?? oneOf) return unionOf(anyOf ?? oneOf ?? []);
  if (allOf) return allOf.map((each) => `(${typeOf(each)})`).join(' & ');
  if (Array.isArray(type)) return unionOf(type.map((each) => ({ ...schema, type: each })));
  if (type === 'object') return objectOf(schema);
  if (type === 'array')
    return prefixItems ? `[${prefixItems.map(typeOf).join(', ')}]` : `(${typeOf(items as Schema)})[]`;
  return type === 'integer' ? 'number' : (type ?? 'unknown');
}

function signatureOf(call: string, { summary, description, parameters, requestBody, responses }: Operation): string {
  const jsonOf = ({ content }: Content = {}, absent: string): string =>
    content ? typeOf(content['application/json']?.schema) : absent;
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const query = objectOf({
    properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
    required: inQuery.flatMap(({ name, required }) => (required ? name : [])),
  });
  // Statuses are keys that sort as numbers, so a success comes first.
  return `${commentOf(summary, description)}'${call}': {
    query: ${inQuery.length > 0 ? query : 'object'};
    body: ${jsonOf(requestBody, 'undefined')};
    answer: ${jsonOf(Object.values(responses)[0], 'void')};
  };`;
}

/** What client/signatures.ts infers from the routes, as plain types that need no other package. */
export function writeSignatures({ paths, components }: OpenApi): string {
  const named = Object.entries(components.schemas).map(
    ([id, schema]) => `${commentOf(schema.description)}export type ${nameOf(id)} = ${typeOf(schema)};`,
  );
  const signatures = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) =>
      signatureOf(`${method.toUpperCase()} ${path.replace('/api/v1', '')}`, operation),
    ),
  );
  return [
    ...named,
    `/** Every route, by its method and its path. */\nexport type Signatures = {\n${signatures.join('\n')}\n};`,
  ].join('\n\n');
}
