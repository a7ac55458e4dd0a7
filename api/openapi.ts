import { z } from 'zod';
import manifest from '@/package.json';
import type { Access, Route } from './route';
import { errorOut, validationErrorOut } from './schemas/error';

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Components = Record<string, unknown>;

const WHO: Record<Access, string> = {
  public: 'Needs no token.',
  'signed-in': 'For any caller with a token or a session.',
  operator: 'For operators.',
  'app-read': 'For anyone with access to the application.',
  'app-write': 'For anyone whose access to the application is not read-only.',
  'app-grant': 'For an operator, or a developer who signed in.',
  'app-operator': 'For operators.',
};

/** A schema as JSON Schema. The named schemas in it move to `components`. */
function describe(schema: z.ZodType, io: 'input' | 'output', components: Components): JsonSchema {
  // One named schema may describe two shapes, since defaults are optional only on the way in.
  const nameOf = (id: string): string => (io === 'input' && !/(In|Patch|Update)$/.test(id) ? `${id}In` : id);
  // Wrapped, so that a named schema at the root becomes a reference too.
  const text = JSON.stringify(z.toJSONSchema(z.object({ root: schema }), { io, unrepresentable: 'any' }));
  const linked = text.replace(/"#\/\$defs\/(\w+)"/g, (_, id: string) => `"#/components/schemas/${nameOf(id)}"`);
  const { $defs = {}, properties } = JSON.parse(linked) as JsonSchema;
  for (const [id, definition] of Object.entries($defs)) components[nameOf(id)] = definition;
  return properties?.root as JsonSchema;
}

function parametersOf({ method, path, access, query }: Route, components: Components): object[] {
  const text = { type: 'string' };
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: text,
  }));
  const { properties = {}, required = [] } = query ? describe(query, 'input', components) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
  const takesKey = method === 'post' && access !== 'public';
  return [...inPath, ...inQuery, ...(takesKey ? [{ name: 'Idempotency-Key', in: 'header', schema: text }] : [])];
}

function operationOf(route: Route, tag: string, components: Components): object {
  const content = (schema: z.ZodType | undefined, io: 'input' | 'output'): object | undefined =>
    schema && { 'application/json': { schema: describe(schema, io, components) } };
  const success = { description: 'Done', content: content(route.response, 'output') };
  return {
    operationId: `${route.method}${route.path.replace(/\W+/g, '_').replace(/_$/, '')}`,
    tags: [tag],
    summary: route.summary,
    description: WHO[route.access],
    'x-access': route.access,
    security: route.access === 'public' ? [] : undefined,
    parameters: parametersOf(route, components),
    requestBody: route.body && { required: !route.body.safeParse({}).success, content: content(route.body, 'input') },
    responses: {
      ...Object.fromEntries(route.statuses.map((status) => [status, success])),
      422: { description: 'The input is not valid', content: content(validationErrorOut, 'output') },
      default: { description: 'Refused or failed', content: content(errorOut, 'output') },
    },
  };
}

export function openApiDocument(groups: Record<string, Route[]>): Record<string, unknown> {
  const schemas: Components = {};
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, routes] of Object.entries(groups))
    for (const route of routes) (paths[`/api/v1${route.path}`] ??= {})[route.method] = operationOf(route, tag, schemas);
  return {
    openapi: '3.1.0',
    info: { title: 'Teslim', version: manifest.version, license: { name: 'MIT', identifier: 'MIT' } },
    security: [{ bearer: [] }],
    paths,
    components: { schemas, securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
  };
}
