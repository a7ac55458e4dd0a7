import type { EventType } from '@/lib/base/db/generated/client';
import { newestSchema } from '@/policy/event-schemas';
import { type Fields, type Json, readExactly } from '@/policy/payload-filter/exact-json';
import { Bundler } from '@/policy/schemas/bundle';
import { DocumentFault, References, writeExactly } from '@/policy/schemas/document';

export type Listed = Pick<EventType, 'name' | 'description' | 'groupName' | 'deprecated' | 'schemas'>;
export type Catalog = { title: string; types: Listed[] };

type Components = Map<string, { schema: Json; text: string }>;

/** A type's schema, with its definitions added to `components`. Types share those that are the same, as after an import. */
function schemaOf({ name, schemas }: Listed, components: Components): Json {
  const references = new References({ value: readExactly(newestSchema(schemas) ?? '{}'), at: '' });
  for (let own = ''; ; own += `${name}.`) {
    const bundler = new Bundler(references, { prefix: `#/components/schemas/${own}`, rootName: name });
    const { schema, definitions } = bundler.bundle(references.root);
    const added = definitions.map(({ name, schema }) => [own + name, { schema, text: writeExactly(schema) }] as const);
    if (added.some(([key, { text }]) => (components.get(key)?.text ?? text) !== text)) continue;
    for (const [key, component] of added) components.set(key, component);
    return schema;
  }
}

function operationOf(type: Listed, components: Components): Fields {
  let schema: Json = {};
  try {
    schema = schemaOf(type, components);
  } catch (error) {
    // Release 0.1 stored any schema, and one that is invalid must not spoil the document.
    if (!(error instanceof DocumentFault)) throw error;
  }
  return {
    operationId: type.name,
    description: type.description,
    ...(type.groupName && { tags: [type.groupName] }),
    ...(type.deprecated && { deprecated: true }),
    requestBody: { required: true, content: { 'application/json': { schema } } },
    responses: { '200': { description: 'The event was received.' } },
  };
}

/** The catalog as an OpenAPI 3.1 document, in JSON. */
export function writeWebhooks({ title, types }: Catalog): string {
  const components: Components = new Map();
  const webhooks = Object.fromEntries(types.map((type) => [type.name, { post: operationOf(type, components) }]));
  const schemas = Object.fromEntries([...components].map(([name, { schema }]) => [name, schema]));
  return writeExactly({ openapi: '3.1.0', info: { title, version: '1' }, webhooks, components: { schemas } });
}
