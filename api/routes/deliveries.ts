import { auditLook } from '@/api/audit';
import { filterOf, readFilter } from '@/api/read-filter';
import { forReadOnly } from '@/api/read-only';
import { route } from '@/api/route';
import { deliveryDetailOut, deliveryOut } from '@/api/schemas/delivery';
import { allDeliveriesOut, deliveryListOut, deliveryQuery } from '@/api/schemas/delivery-filter';
import { messageFatesOut } from '@/api/schemas/fate';
import { isReadOnlyIn } from '@/lib/access/scope';
import { noteAudit } from '@/lib/audit/trail';
import { describeDeliveries, describeDelivery } from '@/lib/deliveries/describe';
import { detailOf } from '@/lib/deliveries/detail';
import { fatesOf } from '@/lib/deliveries/fates';
import { findDelivery, findOnlyMessage, requireMessages } from '@/lib/deliveries/find';
import { giveUp } from '@/lib/deliveries/give-up';
import { listDeliveryIds } from '@/lib/deliveries/list';
import { listAllDeliveries } from '@/lib/deliveries/list-all';
import { redeliver } from '@/lib/deliveries/redeliver';
import { retryNow } from '@/lib/deliveries/retry-now';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { findMessages } from '@/lib/messages/find-message';
import { eraseMessages } from '@/lib/retention/erase';

export const deliveryRoutes = [
  route({
    method: 'get',
    path: '/delivery',
    summary: "List or search the deliveries of all the caller's applications",
    access: 'signed-in',
    scopes: ['read'],
    query: deliveryQuery,
    response: allDeliveriesOut,
    async handle({ ctx, caller, query }) {
      const { endpoint_id: endpoint, msg_id: message, missed } = query;
      const page = await listAllDeliveries(
        ctx,
        caller,
        { ...filterOf(ctx, caller, query), endpoint, message, missed },
        query,
      );
      // The route masks only where the path names the application.
      const data = page.data.map((row) => (isReadOnlyIn(caller, row.appId) ? (forReadOnly(row) as typeof row) : row));
      return { ...page, data };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/delivery',
    summary: 'List or search deliveries, newest first',
    access: 'app-read',
    scopes: ['read'],
    query: deliveryQuery,
    response: deliveryListOut,
    async handle({ ctx, scope, query }) {
      const endpointId = query.endpoint_id && (await findEndpoint(ctx, scope, query.endpoint_id)).id;
      const filter = { ...(await readFilter(ctx, scope, query)), endpointId, missed: query.missed };
      const page = await listDeliveryIds(ctx, scope, filter, query);
      const messages = query.q ? await findMessages(ctx, scope, query.q) : [];
      return { ...page, data: await describeDeliveries(ctx, scope, page.data), messages };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/delivery/{delivery_id}',
    summary: 'Get a delivery, with its request and its past and planned attempts',
    access: 'app-read',
    scopes: ['read'],
    response: deliveryDetailOut,
    async handle(call) {
      const detail = await detailOf(call.ctx, call.scope, call.params.delivery_id);
      if (detail.showsScripted) await auditLook(call, 'attempt.request.read', detail.endpointId);
      return detail;
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/delivery/{delivery_id}/redeliver',
    summary: 'Send a finished delivery again, as a new one',
    access: 'app-write',
    audit: 'delivery.redelivered',
    status: 202,
    response: deliveryOut,
    async handle({ ctx, scope, params }) {
      const { id, endpointId, messageId } = await findDelivery(ctx, scope, params.delivery_id);
      return describeDelivery(ctx, scope, await redeliver(ctx, scope, { endpointId, messageId, sourceId: id }));
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/msg/{msg_id}/endpoint/{endpoint_id}/resend',
    summary: 'Send a message to an endpoint now, whether or not it was sent there before',
    access: 'app-write',
    audit: 'message.resent',
    status: 202,
    response: deliveryOut,
    async handle({ ctx, scope, params }) {
      const { id: messageId } = await findOnlyMessage(ctx, scope, params.msg_id);
      const { id: endpointId } = await findEndpoint(ctx, scope, params.endpoint_id);
      noteAudit(ctx, { targetId: messageId, changes: { endpointId: { to: endpointId } } });
      return describeDelivery(ctx, scope, await redeliver(ctx, scope, { endpointId, messageId }));
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/delivery/{delivery_id}/retry-now',
    summary: "Bring a pending delivery's next attempt forward",
    access: 'app-write',
    audit: 'delivery.retried',
    response: deliveryOut,
    async handle({ ctx, scope, params }) {
      await retryNow(ctx, await findDelivery(ctx, scope, params.delivery_id));
      return describeDelivery(ctx, scope, params.delivery_id);
    },
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/delivery/{delivery_id}/give-up',
    summary: 'Cancel a pending delivery',
    access: 'app-write',
    audit: 'delivery.cancelled',
    response: deliveryOut,
    async handle({ ctx, scope, params }) {
      await giveUp(ctx, await findDelivery(ctx, scope, params.delivery_id));
      return describeDelivery(ctx, scope, params.delivery_id);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/msg/{msg_id}/fate',
    summary: 'Say what became of a message at each endpoint, and why',
    access: 'app-read',
    scopes: ['read'],
    response: messageFatesOut,
    async handle({ ctx, scope, params }) {
      const messages = await requireMessages(ctx, scope, params.msg_id);
      const data = [];
      for (const message of messages) data.push(...(await fatesOf(ctx, scope, message)));
      return { data, messages };
    },
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/msg/{msg_id}/content',
    summary:
      "Erase a message's payload and the responses to it, and cancel its pending deliveries. An eventId names every type that has it.",
    access: 'app-operator',
    audit: 'message.erased',
    handle: ({ ctx, scope, params }) => eraseMessages(ctx, scope, params.msg_id),
  }),
];
