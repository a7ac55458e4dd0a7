import { ensureApplication } from '@/api/ensure-application';
import { publishBatch, publishPartly } from '@/api/publish-batch';
import { route } from '@/api/route';
import { applicationFieldsOf } from '@/api/schemas/application';
import { pageOut, pageQuery } from '@/api/schemas/common';
import {
  BATCH_BODY,
  batchIn,
  batchOut,
  batchQuery,
  contentQuery,
  keepMsOf,
  messageIn,
  type MessageIn,
  messageOut,
  messageQuery,
  PARTIAL_BATCH,
  PAYLOAD_BODY,
  showMessage,
  showOwnMessage,
  unstoredMessageOut,
} from '@/api/schemas/message';
import { traceOf } from '@/api/tracing';
import { mapPage } from '@/lib/base/db/paging';
import { movedTo } from '@/lib/base/errors';
import { checkPayload } from '@/lib/engine/publish/extract-payload';
import { type Draft, type PublishedMessage, publishMessages } from '@/lib/engine/publish/publish';
import { findMessage } from '@/lib/messages/find-message';
import { listMessages } from '@/lib/messages/list-messages';
import { discardUnstored, failureOf, listUnstored } from '@/lib/messages/unstored';

function payloadOf({ payload, transformationsParams }: MessageIn): string {
  const raw = transformationsParams?.rawPayload;
  if (raw === undefined) return payload;
  checkPayload(raw, ['transformationsParams', 'rawPayload']);
  return raw;
}

export const messageRoutes = [
  route({
    method: 'post',
    path: '/app/{app_id}/msg',
    summary: 'Publish a message. A 202 means that it and its deliveries are committed.',
    // Publishing finds the application itself, so a scope would be one query too many.
    access: 'operator',
    audit: { none: 'A message is traffic, and has its own list' },
    scopes: ['publish'],
    query: contentQuery,
    body: messageIn,
    bodyRules: PAYLOAD_BODY,
    response: messageOut,
    status: 202,
    ownIdempotency: true,
    waitsElsewhere: true,
    async handle({ ctx, caller, http, params, query, body, idempotencyKey }) {
      const draft: Draft = Object.assign({}, body, {
        app: params.app_id,
        payload: payloadOf(body),
        keepMs: keepMsOf(body),
      });
      if (body.application)
        await ensureApplication({ ctx, caller, http }, params.app_id, applicationFieldsOf(body.application));
      const span = ctx.tracing?.startPublish(traceOf(http), body.eventType);
      if (span) draft.traceContext = span.context;
      const publishing = publishMessages(ctx, [draft], idempotencyKey);
      span?.endWith(publishing);
      const [message] = await publishing.catch(movedTo(([, ...path]) => (path[0] === 'appId' ? [] : path)));
      return showMessage(message as PublishedMessage, query.with_content);
    },
  }),
  route({
    method: 'post',
    path: '/msg/batch',
    summary: 'Publish several messages: all or none, or with `partial` the good ones',
    access: 'operator',
    audit: { none: 'A message is traffic, and has its own list' },
    scopes: ['publish'],
    query: batchQuery,
    body: batchIn,
    bodyRules: BATCH_BODY,
    bodyFor: ({ partial }) => (partial ? PARTIAL_BATCH : undefined),
    response: batchOut,
    status: 202,
    ownIdempotency: true,
    waitsElsewhere: true,
    async handle({ ctx, caller, http, query, body, idempotencyKey }) {
      const span = ctx.tracing?.startPublish(traceOf(http));
      const publishing =
        'unread' in body
          ? publishPartly({ ctx, caller, http }, body.unread, idempotencyKey, span?.context)
          : publishBatch({ ctx, caller, http }, body.messages, idempotencyKey, span?.context);
      span?.endWith(publishing);
      const rows = await publishing;
      return { data: rows.map((row) => ('error' in row ? row : showOwnMessage(row, query.with_content))) };
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/msg',
    summary: 'List messages, newest first',
    access: 'app-read',
    scopes: ['read'],
    query: messageQuery,
    response: pageOut(messageOut),
    async handle({ ctx, scope, query }) {
      const filter = { ...query, eventTypes: query.event_types, withContent: query.with_content };
      return mapPage(await listMessages(ctx, scope, filter, query), (message) =>
        showMessage(message, query.with_content),
      );
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/msg/{msg_id}',
    summary: 'Get a message, by its id or its eventId',
    access: 'app-read',
    scopes: ['read'],
    query: contentQuery,
    response: messageOut,
    handle: async ({ ctx, scope, params, query }) =>
      showMessage(await findMessage(ctx, scope, params.msg_id), query.with_content),
  }),
  route({
    method: 'get',
    path: '/unstored-message',
    summary: 'List the messages that were committed from SQL and could not be stored',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(unstoredMessageOut),
    handle: async ({ ctx, query }) =>
      mapPage(await listUnstored(ctx, query), (row) => ({
        ...row,
        id: String(row.id),
        msgId: row.messageId,
        ...failureOf(row),
        retrying: !row.refused,
        failedAt: row.failedAt ?? 0,
      })),
  }),
  route({
    method: 'delete',
    path: '/unstored-message/{unstored_id}',
    summary: 'Discard a message that could not be stored',
    access: 'operator',
    audit: 'message.discarded',
    handle: ({ ctx, params }) => discardUnstored(ctx, params.unstored_id),
  }),
];
