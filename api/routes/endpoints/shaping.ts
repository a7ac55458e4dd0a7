import type { z } from 'zod';
import { route } from '@/api/route';
import {
  PREVIEW_BODY,
  previewIn,
  previewOut,
  transformationOut,
  transformationPatch,
  transformationQuery,
} from '@/api/schemas/shaping';
import { sharesOf } from '@/api/shares';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { preview, type Sample } from '@/lib/endpoints/preview';
import { changeTransformation, isKeptFromScripts, transformationOf } from '@/lib/endpoints/transformation';
import { MASK } from '@/lib/engine/send/check-url';
import { findMessage } from '@/lib/messages/find-message';
import { ENDPOINT_PATH } from './show';

async function sampleOf(ctx: Context, scope: Scope, body: z.output<typeof previewIn>): Promise<Sample> {
  const { msgId, eventType, payload } = body;
  if (msgId === undefined) {
    if (eventType === undefined) throw new Refusal('preview-of-what');
    if (payload === undefined) throw new Refusal('preview-of-what').at('payload');
    return { eventType, payload };
  }
  if (eventType !== undefined || (payload ?? 'null') !== 'null') throw new Refusal('preview-of-what').at('msgId');
  const message = await findMessage(ctx, scope, msgId);
  if (message.payload === null) throw new Refusal('message-erased');
  return { ...message, messageId: message.id, payload: message.payload, createdAt: message.createdAt.getTime() };
}

export const shapingRoutes = [
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/transformation`,
    summary: "Get an endpoint's script, with its variables",
    access: 'app-write',
    audit: { action: 'endpoint.transformation.read', when: (input) => input.with_variables === true },
    query: transformationQuery,
    response: transformationOut,
    async handle({ ctx, scope, params, query }) {
      const endpoint = await findEndpoint(ctx, scope, params.endpoint_id);
      const { code, enabled, variables, updatedAt = null } = transformationOf(ctx, endpoint);
      const masked = Object.fromEntries(Object.keys(variables).map((name) => [name, MASK]));
      const editable = !(await isKeptFromScripts(ctx, scope.caller));
      return { code: code || null, enabled, variables: query.with_variables ? variables : masked, updatedAt, editable };
    },
  }),
  route({
    method: 'patch',
    path: `${ENDPOINT_PATH}/transformation`,
    summary: "Set, turn on, turn off or remove an endpoint's script, or its variables",
    access: 'app-write',
    audit: 'endpoint.transformation.updated',
    body: transformationPatch,
    async handle({ ctx, scope, params, body }) {
      await changeTransformation(ctx, scope, (await findEndpoint(ctx, scope, params.endpoint_id)).id, body);
    },
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/preview`,
    summary: 'Show whether a message matches an endpoint, and the request that it would get. Nothing is sent.',
    access: 'app-write',
    audit: { action: 'endpoint.transformation.previewed', look: true },
    body: previewIn,
    bodyRules: PREVIEW_BODY,
    response: previewOut,
    ownIdempotency: true,
    waitsElsewhere: true,
    async handle({ ctx, scope, params, body }) {
      const [endpoint, sample] = await sharesOf(ctx).connections.run(
        scope.app.id,
        async () => [await findEndpoint(ctx, scope, params.endpoint_id), await sampleOf(ctx, scope, body)] as const,
      );
      return preview(ctx, endpoint, sample, body);
    },
  }),
];
