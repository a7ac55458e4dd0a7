import { route } from '@/api/route';
import { headersIn, headersOut, headersPatch, secretOut, secretRotateIn } from '@/api/schemas/endpoint';
import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { changeHeaders, withChanges } from '@/lib/endpoints/change-headers';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import { rotateSecret } from '@/lib/endpoints/rotate-secret';
import { isSensitiveHeader } from '@/lib/engine/send/check-headers';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { verifyingKeyOf } from '@/lib/engine/send/signing-secret';
import { SECOND_MS } from '@/policy/time';
import { ENDPOINT_PATH } from './show';

async function readSecrets(ctx: Context, scope: Scope, idOrUid: string): Promise<EndpointSecrets> {
  return ctx.vault.open((await findEndpoint(ctx, scope, idOrUid)).sealed);
}

export const secretRoutes = [
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/secret`,
    summary: "Get an endpoint's signing secret, or the public half of its Ed25519 key",
    access: 'app-write',
    audit: 'endpoint.secret.read',
    response: secretOut,
    async handle({ ctx, scope, params }) {
      const { secret, retiring } = await readSecrets(ctx, scope, params.endpoint_id);
      const until = Math.max(...retiring.map((old) => old.until));
      return { key: verifyingKeyOf(secret), overlapUntil: until > ctx.clock.now() ? until : null };
    },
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
    async handle({ ctx, scope, params }) {
      const { headers } = await readSecrets(ctx, scope, params.endpoint_id);
      const withheld = (name: string): boolean => scope.readOnly || isSensitiveHeader(name);
      return {
        headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !withheld(name))),
        sensitive: Object.keys(headers).filter(withheld),
      };
    },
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
