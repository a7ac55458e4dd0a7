import { z } from 'zod';
import { readFilter } from '@/api/read-filter';
import { route } from '@/api/route';
import { eitherName, identifier, orderIn, pageOut, pageQuery, timeIn } from '@/api/schemas/common';
import { deliveryDetailOut, deliveryOut, deliveryPageOut } from '@/api/schemas/delivery';
import { deliveryQuery } from '@/api/schemas/delivery-filter';
import { headersIn, headersOut, secretOut, secretRotateIn } from '@/api/schemas/endpoint';
import { testOut } from '@/api/schemas/health';
import {
  operationalEndpointIn,
  operationalEndpointOut,
  operationalEndpointPatch,
  type OperationalEndpointPatch,
  operationalTestIn,
} from '@/api/schemas/operational';
import type { Caller } from '@/lib/access/caller';
import type { Scope } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { describeDeliveries, describeDelivery } from '@/lib/deliveries/describe';
import { detailOf } from '@/lib/deliveries/detail';
import { findDelivery } from '@/lib/deliveries/find';
import { listDeliveryIds } from '@/lib/deliveries/list';
import { redeliver } from '@/lib/deliveries/redeliver';
import { changeHeaders } from '@/lib/endpoints/change-headers';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import type { EndpointFields } from '@/lib/endpoints/fields';
import { findEndpoint, listEndpoints } from '@/lib/endpoints/find-endpoint';
import { putEndpoint } from '@/lib/endpoints/put-endpoint';
import { rotateSecret } from '@/lib/endpoints/rotate-secret';
import { testEndpoint } from '@/lib/endpoints/test-endpoint';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { exampleEvent } from '@/lib/operational/example';
import { operationalScope } from '@/lib/operational/scope';
import { startRecovery } from '@/lib/recoveries/start';
import { filteredBy } from '@/policy/filter';
import { OPERATIONAL_TYPES } from '@/policy/operational';
import { SECOND_MS } from '@/policy/time';
import { showEndpoint, showEndpoints, showHeaders, showSecret } from './endpoints/show';

const ENDPOINTS = '/operational-webhook/endpoint';
const ENDPOINT = `${ENDPOINTS}/{endpoint_id}`;
const DELIVERIES = '/operational-webhook/delivery';

/** What a PUT makes of these when it leaves them out, as Svix does. */
const LEFT_OUT = { description: '', metadata: {}, filterTypes: null, throttleRate: null };

function fieldsOf(body: OperationalEndpointPatch): Partial<EndpointFields> {
  const { url, uid, description, disabled, metadata, secret } = body;
  const types = eitherName(body, 'filterTypes', 'eventTypes');
  return {
    ...{ url, uid, description, disabled, metadata, secret, format: 'svix' },
    filterTypes: types === undefined ? undefined : [...new Set(types)],
    throttleRate: eitherName(body, 'throttleRate', 'rateLimit'),
  };
}

type Named = { ctx: Context; caller: Caller; params: { endpoint_id: string } };

async function find({ ctx, caller, params }: Named): Promise<{ ctx: Context; scope: Scope; endpoint: Endpoint }> {
  const scope = await operationalScope(ctx, caller);
  const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
  // The path may have named its uid.
  noteAudit(ctx, { targetId: endpoint.id });
  return { ctx, scope, endpoint };
}

const endpointRoutes = [
  route({
    method: 'get',
    path: ENDPOINTS,
    summary: 'List the operational endpoints',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery.extend({ order: orderIn.optional() }),
    response: pageOut(operationalEndpointOut),
    async handle({ ctx, caller, query }) {
      const page = await listEndpoints(ctx, await operationalScope(ctx, caller), query);
      return { ...page, data: await showEndpoints(ctx, page.data) };
    },
  }),
  route({
    method: 'post',
    path: ENDPOINTS,
    summary: "Create an endpoint that hears of all applications' endpoints and deliveries",
    access: 'operator',
    audit: 'operational.endpoint.created',
    body: operationalEndpointIn,
    response: operationalEndpointOut,
    status: 201,
    async handle({ ctx, caller, body }) {
      const fields = { ...fieldsOf(body), url: body.url, headers: body.headers };
      return showEndpoint(ctx, await createEndpoint(ctx, await operationalScope(ctx, caller), fields));
    },
  }),
  route({
    method: 'get',
    path: ENDPOINT,
    summary: 'Get an operational endpoint, with its health',
    access: 'operator',
    scopes: ['read'],
    response: operationalEndpointOut,
    handle: async (call) => showEndpoint(call.ctx, (await find(call)).endpoint),
  }),
  route({
    method: 'put',
    path: ENDPOINT,
    summary: 'Replace or create an operational endpoint',
    access: 'operator',
    audit: 'operational.endpoint.updated',
    params: z.object({ endpoint_id: identifier }),
    body: operationalEndpointIn,
    response: operationalEndpointOut,
    status: [200, 201],
    async handle({ ctx, caller, params: { endpoint_id: named }, body, reply }) {
      const scope = await operationalScope(ctx, caller);
      const fields = { ...fieldsOf({ ...LEFT_OUT, ...body }), url: body.url };
      const { row, created } = await putEndpoint(ctx, scope, named, fields, body);
      if (created) reply.status = 201;
      return showEndpoint(ctx, row);
    },
  }),
  route({
    method: 'patch',
    path: ENDPOINT,
    summary: 'Change some fields of an operational endpoint; disable or enable it',
    access: 'operator',
    audit: 'operational.endpoint.updated',
    body: operationalEndpointPatch,
    response: operationalEndpointOut,
    async handle(call) {
      const { ctx, scope, endpoint } = await find(call);
      return showEndpoint(ctx, await updateEndpoint(ctx, scope, endpoint.id, fieldsOf(call.body)));
    },
  }),
  route({
    method: 'delete',
    path: ENDPOINT,
    summary: 'Delete an operational endpoint, with its deliveries',
    access: 'operator',
    audit: 'operational.endpoint.deleted',
    async handle(call) {
      const { ctx, scope, endpoint } = await find(call);
      await deleteEndpoint(ctx, scope, endpoint.id);
    },
  }),
  route({
    method: 'get',
    path: `${ENDPOINT}/secret`,
    summary: "Get an operational endpoint's signing secret",
    access: 'operator',
    audit: 'operational.endpoint.secret.read',
    response: secretOut,
    handle: async (call) => showSecret(call.ctx, (await find(call)).endpoint),
  }),
  route({
    method: 'post',
    path: `${ENDPOINT}/secret/rotate`,
    summary: 'Give an operational endpoint a new secret. The old one signs too during the grace period.',
    access: 'operator',
    audit: 'operational.endpoint.secret.rotated',
    body: secretRotateIn,
    async handle(call) {
      const { ctx, scope, endpoint } = await find(call);
      const { gracePeriodSeconds, ...rotation } = call.body;
      const overlapMs = gracePeriodSeconds == null ? undefined : gracePeriodSeconds * SECOND_MS;
      await rotateSecret(ctx, scope, endpoint.id, { ...rotation, overlapMs });
    },
  }),
  route({
    method: 'get',
    path: `${ENDPOINT}/headers`,
    summary: "Get an operational endpoint's custom headers",
    access: 'operator',
    scopes: ['read'],
    response: headersOut,
    async handle(call) {
      const { ctx, scope, endpoint } = await find(call);
      return showHeaders(ctx, scope, endpoint);
    },
  }),
  route({
    method: 'put',
    path: `${ENDPOINT}/headers`,
    summary: "Replace an operational endpoint's custom headers",
    access: 'operator',
    audit: 'operational.endpoint.headers.updated',
    body: headersIn,
    async handle(call) {
      const { ctx, scope, endpoint } = await find(call);
      await changeHeaders(ctx, scope, endpoint.id, () => call.body.headers);
    },
  }),
];

const sendingRoutes = [
  route({
    method: 'post',
    path: `${ENDPOINT}/test`,
    summary: 'Send one signed fake event, and say how it went',
    access: 'operator',
    audit: { action: 'operational.endpoint.tested', shows: ['eventType'] },
    body: operationalTestIn,
    response: testOut,
    waitsElsewhere: true,
    async handle(call) {
      const { ctx, endpoint } = await find(call);
      const wanted = OPERATIONAL_TYPES.find((eventType) => !filteredBy(endpoint, { eventType, channels: [] }));
      const type = call.body.eventType ?? wanted ?? OPERATIONAL_TYPES[0];
      return testEndpoint(ctx, endpoint, type, { payload: exampleEvent(type, ctx.clock.now()) });
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT}/recover`,
    summary: 'Send the events that an operational endpoint has missed',
    access: 'operator',
    audit: { action: 'operational.recovery.created', shows: ['since'] },
    body: z.object({ since: timeIn.optional().describe('By default all that the retention has kept') }),
    response: z.object({ total: z.int().describe('How many will be sent') }),
    status: 202,
    async handle(call) {
      const { ctx, endpoint } = await find(call);
      return startRecovery(ctx, endpoint, { after: call.body.since?.getTime() });
    },
  }),
  route({
    method: 'get',
    path: DELIVERIES,
    summary: 'List or search the deliveries of operational webhooks, newest first',
    access: 'operator',
    scopes: ['read'],
    query: deliveryQuery,
    response: deliveryPageOut,
    async handle({ ctx, caller, query }) {
      const scope = await operationalScope(ctx, caller);
      const endpointId = query.endpoint_id && (await findEndpoint(ctx, scope, query.endpoint_id)).id;
      const filter = { ...(await readFilter(ctx, scope, query)), endpointId, missed: query.missed };
      const page = await listDeliveryIds(ctx, scope, filter, query);
      return { ...page, data: await describeDeliveries(ctx, scope, page.data) };
    },
  }),
  route({
    method: 'get',
    path: `${DELIVERIES}/{delivery_id}`,
    summary: "Get an operational webhook's delivery, with its body and its attempts",
    access: 'operator',
    scopes: ['read'],
    response: deliveryDetailOut,
    handle: async ({ ctx, caller, params }) => detailOf(ctx, await operationalScope(ctx, caller), params.delivery_id),
  }),
  route({
    method: 'post',
    path: `${DELIVERIES}/{delivery_id}/redeliver`,
    summary: "Send an operational webhook's finished delivery again, as a new one",
    access: 'operator',
    audit: 'operational.delivery.redelivered',
    status: 202,
    response: deliveryOut,
    async handle({ ctx, caller, params }) {
      const scope = await operationalScope(ctx, caller);
      const { id, endpointId, messageId } = await findDelivery(ctx, scope, params.delivery_id);
      return describeDelivery(ctx, scope, await redeliver(ctx, scope, { endpointId, messageId, sourceId: id }));
    },
  }),
];

export const operationalRoutes = [...endpointRoutes, ...sendingRoutes];
