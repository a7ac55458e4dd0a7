import type { Context as Http } from 'hono';
import { z } from 'zod';
import { originOf } from '@/api/audit';
import { route } from '@/api/route';
import {
  catalogSettings,
  catalogWarningOut,
  importIn,
  importOut,
  publicEventTypeOut,
  SPEC_BODY,
  specOut,
} from '@/api/schemas/catalog';
import { flagIn, orderIn, pageOut, pageQuery } from '@/api/schemas/common';
import { readBrandName } from '@/lib/base/branding';
import { movedTo, Refusal } from '@/lib/base/errors';
import { perContext } from '@/lib/base/per-context';
import { CrowdLimiter } from '@/lib/base/thread';
import type { Context } from '@/lib/context';
import { findEventTypeOrNull, listEventTypes } from '@/lib/event-types/catalog';
import { exportCatalog } from '@/lib/event-types/export-catalog';
import { importCatalog } from '@/lib/event-types/import-catalog';
import { dismissWarning, listWarnings } from '@/lib/event-types/list-warnings';
import { readSpec } from '@/lib/event-types/openapi/on-thread';
import type { Webhooks } from '@/lib/event-types/openapi/read-webhooks';
import { isCatalogPublic, requirePublicCatalog, setCatalogPublic } from '@/lib/event-types/public-catalog';
import { type Params, type Reason, refusalText } from '@/text/refusals';

// Of the thread that publishes, a page of types takes some milliseconds, and a large document about 20.
const crowdsOf = perContext(() => ({ types: new CrowdLimiter(40, 40), document: new CrowdLimiter(10, 400) }));

const pace = (ctx: Context, http: Http, what: 'types' | 'document'): Promise<unknown> =>
  crowdsOf(ctx)[what].pass(originOf({ ctx, http }).ip ?? '');

async function documentFor(ctx: Context, http: Http): Promise<string> {
  await pace(ctx, http, 'document');
  return exportCatalog(ctx, await readBrandName(ctx));
}

function webhooksOf({ spec, specRaw }: z.output<typeof importIn>): Promise<Webhooks> {
  const parsed = spec?.text === 'null' ? undefined : spec?.text;
  const text = parsed ?? specRaw;
  if (!text || (parsed && specRaw)) throw new Refusal('spec-one-of-two');
  return readSpec(text).catch(movedTo((path) => [parsed ? 'spec' : 'specRaw', ...path]));
}

export const catalogRoutes = [
  route({
    method: 'post',
    path: '/event-type/import/openapi',
    summary: 'Add and update event types from the webhooks of an OpenAPI document',
    access: 'operator',
    audit: 'catalog.imported',
    query: z.object({ with_content: flagIn.default(true).describe('Includes the schemas in a dry run’s answer') }),
    body: importIn,
    bodyRules: SPEC_BODY,
    response: importOut,
    async handle({ ctx, query, body }) {
      const { webhooks, skipped } = await webhooksOf(body);
      const { changes, archived, unchanged } = await importCatalog(ctx, webhooks, body);
      const types = changes.map(({ type }) => (query.with_content ? type : { ...type, schemas: null }));
      const modified = [...types.map(({ name }) => name), ...archived];
      const created = changes.flatMap(({ type, before }) => (before ? [] : type.name));
      return { data: { modified, created, archived, skipped, unchanged, to_modify: body.dryRun ? types : null } };
    },
  }),
  route({
    method: 'get',
    path: '/event-type/export/openapi',
    summary: 'Get the catalog as an OpenAPI document, public or not',
    access: 'signed-in',
    scopes: ['read'],
    response: specOut,
    waitsElsewhere: true,
    handle: ({ ctx, http }) => documentFor(ctx, http),
  }),
  route({
    method: 'get',
    path: '/catalog/settings',
    summary: 'Say whether the catalog is public',
    access: 'operator',
    scopes: ['read'],
    response: catalogSettings,
    handle: async ({ ctx }) => ({ public: await isCatalogPublic(ctx) }),
  }),
  route({
    method: 'put',
    path: '/catalog/settings',
    summary: 'Make the catalog public, or private again',
    access: 'operator',
    audit: { action: 'catalog.updated', shows: ['public'] },
    body: catalogSettings,
    response: catalogSettings,
    async handle({ ctx, body }) {
      await setCatalogPublic(ctx, body.public);
      return body;
    },
  }),
  route({
    method: 'get',
    path: '/catalog/warning',
    summary: 'List how messages that were sent disagree with the catalog, latest first',
    access: 'operator',
    scopes: ['read'],
    response: z.object({ data: z.array(catalogWarningOut) }),
    handle: async ({ ctx }) => ({
      data: (await listWarnings(ctx)).map((row) => {
        const [reason, params] = [row.reason as Reason, row.params as Params];
        const detail = refusalText('en', reason, params);
        return { ...row, reason, params, detail, count: Number(row.count), appId: row.lastAppId, msgId: row.lastMsgId };
      }),
    }),
  }),
  route({
    method: 'delete',
    path: '/catalog/warning/{warning_id}',
    summary: 'Dismiss a warning, until another message deserves it',
    access: 'operator',
    audit: 'catalog.warning.discarded',
    handle: ({ ctx, params }) => dismissWarning(ctx, params.warning_id),
  }),
  route({
    method: 'get',
    path: '/catalog/event-type',
    summary: 'List a public catalog, without its schemas',
    access: 'public',
    query: pageQuery.extend({ order: orderIn.default('ascending') }),
    response: pageOut(publicEventTypeOut),
    async handle({ ctx, http, query }) {
      await pace(ctx, http, 'types');
      await requirePublicCatalog(ctx);
      return listEventTypes(ctx, false, { ...query, with_content: false });
    },
  }),
  route({
    method: 'get',
    path: '/catalog/event-type/{event_type_name}',
    summary: 'Get an event type of a public catalog',
    access: 'public',
    response: publicEventTypeOut,
    async handle({ ctx, http, params: { event_type_name: name } }) {
      await pace(ctx, http, 'types');
      await requirePublicCatalog(ctx);
      const type = await findEventTypeOrNull(ctx, name);
      if (!type || type.archived) throw new Refusal('no-event-type', { name });
      return type;
    },
  }),
  route({
    method: 'get',
    path: '/catalog/openapi.json',
    summary: 'Get a public catalog as an OpenAPI document. It is also at /catalog/openapi.json, outside of /api/v1.',
    access: 'public',
    response: specOut,
    async handle({ ctx, http }) {
      await requirePublicCatalog(ctx);
      return documentFor(ctx, http);
    },
  }),
];
