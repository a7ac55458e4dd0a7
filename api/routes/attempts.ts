import { z } from 'zod';
import { route } from '@/api/route';
import {
  attemptedMessageQuery,
  attemptQuery,
  endpointMessageOut,
  expandedQuery,
  messageAttemptOut,
  messageAttemptPageOut,
  messageEndpointOut,
} from '@/api/schemas/attempt';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { showMessage } from '@/api/schemas/message';
import type { Scope } from '@/lib/access/scope';
import { listLatestDeliveries, messagesById } from '@/lib/attempts/attempted-messages';
import { type AttemptSource, findAttempt, listAttempts, type ListedAttempt } from '@/lib/attempts/list';
import { SVIX_STATUSES, attemptStatusOf, svixStatusOf } from '@/lib/attempts/svix-status';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { mapPage, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { latestDeliveries } from '@/lib/deliveries/fates';
import type { DeliveryFilter } from '@/lib/deliveries/filter';
import { responsesFor, type ShownResponse } from '@/lib/deliveries/show-responses';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { findMessage } from '@/lib/messages/find-message';
import { eraseResponse } from '@/lib/retention/erase';
import { showEndpoints } from './endpoints/show';
import { sentRequestRoute } from './sent-request';

function filterOf({
  after,
  before,
  event_types: eventTypes,
  channel,
  tag,
}: z.output<typeof attemptedMessageQuery>): DeliveryFilter {
  return { after: after?.getTime(), before: before?.getTime(), eventTypes, channel, tag };
}

function showAttempt(attempt: ListedAttempt, response: ShownResponse | null): z.input<typeof messageAttemptOut> {
  const { delivery } = attempt;
  return {
    ...attempt,
    ...attemptStatusOf(attempt),
    msgId: delivery.messageId,
    response: response ? (response.responseBody ?? attempt.errorDetail ?? attempt.error ?? '') : '',
    responseStatusCode: attempt.statusCode ?? 0,
    responseDurationMs: attempt.durationMs,
    triggerType: delivery.origin === 'publish' ? 0 : 1,
    timestamp: attempt.at,
  };
}

async function attemptPage(
  ctx: Context,
  scope: Scope,
  source: AttemptSource,
  query: z.output<typeof attemptQuery>,
): Promise<z.input<typeof messageAttemptPageOut>> {
  const wanted = query.status === undefined ? undefined : SVIX_STATUSES[query.status];
  const page = await listAttempts(
    ctx,
    source,
    { ...filterOf(query), status: wanted, statusClass: query.status_code_class },
    query,
  );
  const ids = query.with_msg ? page.data.map(({ delivery }) => delivery.messageId) : [];
  const messages = await messagesById(ctx, source.appId, ids, query.with_content);
  const responseOf = await responsesFor(ctx, scope, page.data);
  return mapPage(page, (attempt) => {
    const message = messages.get(attempt.delivery.messageId);
    const response = query.with_content ? responseOf(attempt, attempt.delivery) : null;
    return { ...showAttempt(attempt, response), msg: message && showMessage(message, query.with_content) };
  });
}

/** What an attempt sent, and Svix's views of deliveries and attempts. */
export const attemptRoutes = [
  sentRequestRoute,
  route({
    method: 'get',
    path: '/app/{app_id}/attempt/endpoint/{endpoint_id}',
    summary: "List an endpoint's attempts",
    access: 'app-read',
    scopes: ['read'],
    query: attemptQuery,
    response: messageAttemptPageOut,
    async handle({ ctx, scope, params, query }) {
      const { appId, id: endpointId } = await findEndpoint(ctx, scope, params.endpoint_id);
      return attemptPage(ctx, scope, { appId, endpointId }, query);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/attempt/msg/{msg_id}',
    summary: "List a message's attempts",
    access: 'app-read',
    scopes: ['read'],
    query: attemptQuery.extend({ endpoint_id: z.string().optional() }),
    response: messageAttemptPageOut,
    async handle({ ctx, scope, params, query }) {
      const { appId, id: messageId } = await findMessage(ctx, scope, params.msg_id);
      const endpointId = query.endpoint_id && (await findEndpoint(ctx, scope, query.endpoint_id)).id;
      return attemptPage(ctx, scope, { appId, messageId, endpointId }, query);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/msg/{msg_id}/attempt/{attempt_id}',
    summary: 'Get an attempt',
    access: 'app-read',
    scopes: ['read'],
    query: expandedQuery,
    response: messageAttemptOut,
    async handle({ ctx, scope, params }) {
      const attempt = await findAttempt(ctx, await findMessage(ctx, scope, params.msg_id), params.attempt_id);
      const responseOf = await responsesFor(ctx, scope, [attempt]);
      return showAttempt(attempt, responseOf(attempt, attempt.delivery));
    },
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/msg/{msg_id}/attempt/{attempt_id}/content',
    summary: "Erase an attempt's response",
    access: 'app-write',
    audit: 'attempt.erased',
    handle: async ({ ctx, scope, params }) =>
      eraseResponse(ctx, await findAttempt(ctx, await findMessage(ctx, scope, params.msg_id), params.attempt_id)),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/endpoint/{endpoint_id}/msg',
    summary: 'List the messages for an endpoint, each with the status of its latest delivery',
    access: 'app-read',
    scopes: ['read'],
    query: attemptedMessageQuery,
    response: pageOut(endpointMessageOut),
    async handle({ ctx, scope, params, query }) {
      const { appId, id: endpointId } = await findEndpoint(ctx, scope, params.endpoint_id);
      const { status, expanded_statuses: expanded } = query;
      const page = await listLatestDeliveries(ctx, scope, { ...filterOf(query), endpointId, status, expanded }, query);
      const messages = await messagesById(
        ctx,
        appId,
        page.data.map(({ msgId }) => msgId),
        query.with_content,
      );
      const data = page.data.flatMap((delivery) => {
        const message = messages.get(delivery.msgId);
        return message
          ? {
              ...showMessage(message, query.with_content),
              ...svixStatusOf(delivery, expanded),
              nextAttempt: delivery.nextAttemptAt,
            }
          : [];
      });
      return { ...page, data };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/msg/{msg_id}/endpoint',
    summary: 'List the endpoints of a message, each with the status of its latest delivery',
    access: 'app-read',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(messageEndpointOut),
    async handle({ ctx, scope, params, query }) {
      const deliveries = await latestDeliveries(ctx, scope, (await findMessage(ctx, scope, params.msg_id)).id);
      const id = { in: deliveries.map(({ endpointId }) => endpointId) };
      const page = await readPage<Endpoint>(
        query,
        (endpoint) => endpoint.id,
        ({ order, past, take }) =>
          ctx.db.prisma.endpoint.findMany({
            where: { appId: scope.app.id, id: { ...id, ...past } },
            orderBy: { id: order },
            take,
          }),
      );
      const data = (await showEndpoints(ctx, page.data)).flatMap((endpoint) => {
        const delivery = deliveries.find(({ endpointId }) => endpointId === endpoint.id);
        return delivery ? { ...endpoint, ...svixStatusOf(delivery), nextAttempt: delivery.nextAttemptAt } : [];
      });
      return { ...page, data };
    },
  }),
];
