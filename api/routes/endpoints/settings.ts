import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { ORDINARY_BODY, route } from '@/api/route';
import { eitherName, identifier, orderIn, pageOut, pageQuery } from '@/api/schemas/common';
import { endpointIn, endpointOut, endpointPatch, historyEntryOut } from '@/api/schemas/endpoint';
import { mapPage } from '@/lib/base/db/paging';
import { withChanges } from '@/lib/endpoints/change-headers';
import { checkPayloadFilter } from '@/lib/endpoints/check-payload-filter';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import type { EndpointFields } from '@/lib/endpoints/fields';
import { findEndpoint, listEndpoints } from '@/lib/endpoints/find-endpoint';
import { listHistory } from '@/lib/endpoints/list-history';
import { putEndpoint } from '@/lib/endpoints/put-endpoint';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { ENDPOINT_PATH as path, showEndpoint, showEndpoints } from './show';

const bodyRules: BodyRules = { ...ORDINARY_BODY, payloadsAt: ['payloadFilter'] };

/** Null and an empty list both mean "all". */
function filterOf(names: string[] | null | undefined): string[] | undefined {
  return names === undefined ? undefined : [...new Set(names)];
}

function fieldsOf(body: z.output<typeof endpointPatch>): Partial<EndpointFields> {
  const { url, uid, description, disabled, metadata, secret, signing } = body;
  const { policy, format, paused, ordered, maxConcurrency, extraSignature } = body;
  return {
    ...{ url, uid, description, disabled, metadata, secret, signing },
    ...{ policy, format, paused, ordered, maxConcurrency, extraSignature },
    filterTypes: filterOf(eitherName(body, 'filterTypes', 'eventTypes')),
    channels: filterOf(body.channels),
    forwardTrace: body.forwardTrace,
    payloadFilter: checkPayloadFilter(body.payloadFilter),
    throttleRate: eitherName(body, 'throttleRate', 'rateLimit'),
  };
}

/** What a PUT makes of these when it leaves them out, as Svix does. Every other field changes only when it is named. */
const LEFT_OUT = {
  description: '',
  metadata: {},
  filterTypes: null,
  channels: null,
  throttleRate: null,
};

export const settingRoutes = [
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint',
    summary: "List an application's endpoints",
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery.extend({ order: orderIn.optional() }),
    response: pageOut(endpointOut),
    async handle({ ctx, scope, query }) {
      const page = await listEndpoints(ctx, scope, query);
      return { ...page, data: await showEndpoints(ctx, page.data) };
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/endpoint',
    summary: 'Create an endpoint',
    access: 'app-write',
    audit: 'endpoint.created',
    body: endpointIn,
    bodyRules,
    response: endpointOut,
    status: 201,
    handle: async ({ ctx, scope, body }) =>
      showEndpoint(ctx, await createEndpoint(ctx, scope, { ...fieldsOf(body), url: body.url, headers: body.headers })),
  }),
  route({
    method: 'get',
    path,
    summary: 'Get an endpoint, with its health',
    access: 'app-read',
    scopes: ['read'],
    response: endpointOut,
    handle: async ({ ctx, scope, params }) => showEndpoint(ctx, await findEndpoint(ctx, scope, params.endpoint_id)),
  }),
  route({
    method: 'put',
    path,
    summary: 'Replace or create an endpoint',
    access: 'app-write',
    audit: 'endpoint.updated',
    params: z.object({ endpoint_id: identifier }),
    body: endpointIn,
    bodyRules,
    response: endpointOut,
    status: [200, 201],
    async handle({ ctx, scope, params: { endpoint_id: named }, body, reply }) {
      const fields = { ...fieldsOf({ ...LEFT_OUT, ...body }), url: body.url };
      const { row, created } = await putEndpoint(ctx, scope, named, fields, body);
      if (created) reply.status = 201;
      return showEndpoint(ctx, row);
    },
  }),
  route({
    method: 'patch',
    path,
    summary: 'Change some fields of an endpoint; pause, resume or disable it',
    access: 'app-write',
    audit: 'endpoint.updated',
    body: endpointPatch,
    bodyRules,
    response: endpointOut,
    async handle({ ctx, scope, params, body }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      const headers = body.headers && withChanges(body.headers);
      return showEndpoint(ctx, await updateEndpoint(ctx, scope, id, { ...fieldsOf(body), headers }));
    },
  }),
  route({
    method: 'delete',
    path,
    summary: 'Delete an endpoint, with its deliveries and hooks',
    access: 'app-write',
    audit: 'endpoint.deleted',
    handle: async ({ ctx, scope, params }) =>
      deleteEndpoint(ctx, scope, (await findEndpoint(ctx, scope, params.endpoint_id)).id),
  }),
  route({
    method: 'get',
    path: `${path}/history`,
    summary: "List an endpoint's edits and changes of health, newest first",
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(historyEntryOut),
    async handle({ ctx, scope, params, query }) {
      const page = await listHistory(ctx, await findEndpoint(ctx, scope, params.endpoint_id), query);
      return mapPage(page, (entry) => ({ ...entry, detail: entry.detail as Record<string, unknown> }));
    },
  }),
];
