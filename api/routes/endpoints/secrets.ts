import { route } from '@/api/route';
import { headersIn, headersOut, headersPatch, secretOut, secretRotateIn } from '@/api/schemas/endpoint';
import { changeHeaders, withChanges } from '@/lib/endpoints/change-headers';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { rotateSecret } from '@/lib/endpoints/rotate-secret';
import { SECOND_MS } from '@/policy/time';
import { ENDPOINT_PATH, showHeaders, showSecret } from './show';

export const secretRoutes = [
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/secret`,
    summary: "Get an endpoint's signing secret, or the public half of its Ed25519 key",
    access: 'app-write',
    audit: 'endpoint.secret.read',
    response: secretOut,
    handle: async ({ ctx, scope, params }) => showSecret(ctx, await findEndpoint(ctx, scope, params.endpoint_id)),
  }),
  route({
    method: 'post',
    path: `${ENDPOINT_PATH}/secret/rotate`,
    summary:
      'Give an endpoint a new secret. The old one signs too during the grace period. An `extraSignature` keeps its own.',
    access: 'app-write',
    audit: 'endpoint.secret.rotated',
    body: secretRotateIn,
    async handle({ ctx, scope, params, body: { key, signing, gracePeriodSeconds } }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      const overlapMs = gracePeriodSeconds == null ? undefined : gracePeriodSeconds * SECOND_MS;
      await rotateSecret(ctx, scope, id, { key, signing, overlapMs });
    },
  }),
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/headers`,
    summary: "Get an endpoint's custom headers",
    access: 'app-read',
    scopes: ['read'],
    response: headersOut,
    handle: async ({ ctx, scope, params }) =>
      showHeaders(ctx, scope, await findEndpoint(ctx, scope, params.endpoint_id)),
  }),
  route({
    method: 'put',
    path: `${ENDPOINT_PATH}/headers`,
    summary: "Replace an endpoint's custom headers",
    access: 'app-write',
    audit: 'endpoint.headers.updated',
    body: headersIn,
    async handle({ ctx, scope, params, body }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      await changeHeaders(ctx, scope, id, () => body.headers);
    },
  }),
  route({
    method: 'patch',
    path: `${ENDPOINT_PATH}/headers`,
    summary: "Set or remove some of an endpoint's custom headers",
    access: 'app-write',
    audit: 'endpoint.headers.updated',
    body: headersPatch,
    async handle({ ctx, scope, params, body }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      const removals = Object.fromEntries(body.deleteHeaders.map((name) => [name, null]));
      await changeHeaders(ctx, scope, id, withChanges({ ...removals, ...body.headers }));
    },
  }),
];
