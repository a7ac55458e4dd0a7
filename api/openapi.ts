import { z } from 'zod';
import manifest from '@/package.json';
import { auditedBy } from './audit';
import type { Access } from './grant';
import type { Route } from './route';
import { errorOut, validationErrorOut } from './schemas/error';

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Components = Record<string, unknown>;
type Place = 'query' | 'body' | 'response';

const WHO: Record<Access, string> = {
  public: 'Needs no token.',
  'signed-in': 'For any caller with a token or a session.',
  operator: 'For operators.',
  'app-read': 'For anyone with access to the application.',
  'app-write': 'For anyone whose access to the application is not read-only.',
  'app-grant': 'For an operator, or a developer who signed in.',
  'app-operator': 'For operators.',
};

/** zod takes a field that is tidied and then transformed for optional, so each field is asked instead. */
function markRequired({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodTypes; jsonSchema: JsonSchema }): void {
  const { def } = zodSchema._zod;
  if (def.type !== 'object') return;
  const required = Object.entries(def.shape).flatMap(([name, field]) =>
    z.safeParse(field, undefined).success ? [] : name,
  );
  if (required.length > 0) jsonSchema.required = required;
}

/** In a body, every optional field takes null. */
function allowNulls(_: string, node: JsonSchema | null): JsonSchema | null {
  if (node?.type !== 'object' || !node.properties) return node;
  for (const [name, field] of Object.entries(node.properties as Record<string, JsonSchema>)) {
    const takesNull = (field.anyOf ?? [field]).some(({ type }) => [type].flat().includes('null'));
    if (takesNull || node.required?.includes(name)) continue;
    const { description, default: preset, ...rest } = field;
    node.properties[name] = { description, default: preset, anyOf: [rest, { type: 'null' }] };
  }
  return node;
}

/** A schema as JSON Schema. The named schemas in it move to `components`. */
function describe(schema: z.ZodType, place: Place, components: Components): JsonSchema {
  const io = place === 'response' ? 'output' : 'input';
  // One named schema may describe two shapes, since defaults are optional only on the way in.
  const nameOf = (id: string): string => (io === 'input' && !/(In|Patch|Update)$/.test(id) ? `${id}In` : id);
  const override = io === 'input' ? markRequired : undefined;
  // Wrapped, so that a named schema at the root becomes a reference too.
  const text = JSON.stringify(z.toJSONSchema(z.object({ root: schema }), { io, override, unrepresentable: 'any' }));
  const linked = text.replace(/"#\/\$defs\/(\w+)"/g, (_, id: string) => `"#/components/schemas/${nameOf(id)}"`);
  const { $defs = {}, properties } = JSON.parse(linked, place === 'body' ? allowNulls : undefined) as JsonSchema;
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
  const { properties = {}, required = [] } = query ? describe(query, 'query', components) : {};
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
  const content = (schema: z.ZodType | undefined, place: Place): object | undefined =>
    schema && { 'application/json': { schema: describe(schema, place, components) } };
  const files = route.downloads?.map((type) => [type, { schema: { type: 'string' } }] as const) ?? [];
  const answer = content(route.response, 'response');
  const success = { description: 'Done', content: answer && { ...answer, ...Object.fromEntries(files) } };
  return {
    operationId: `${route.method}${route.path.replace(/\W+/g, '_').replace(/_$/, '')}`,
    tags: [tag],
    summary: route.summary,
    description: WHO[route.access],
    'x-access': route.access,
    'x-scopes': route.scopes,
    'x-audit-action': auditedBy(route.audit)?.action,
    'x-no-audit': typeof route.audit === 'object' && 'none' in route.audit ? route.audit.none : undefined,
    security: route.access === 'public' ? [] : undefined,
    parameters: parametersOf(route, components),
    requestBody: route.body && { required: !route.body.safeParse({}).success, content: content(route.body, 'body') },
    responses: {
      ...Object.fromEntries(route.statuses.map((status) => [status, success])),
      422: { description: 'The input is not valid', content: content(validationErrorOut, 'response') },
      default: { description: 'Refused or failed', content: content(errorOut, 'response') },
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
