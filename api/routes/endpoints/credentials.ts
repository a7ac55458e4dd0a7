import { route } from '@/api/route';
import { oauthIn, oauthOut, proxyOut, proxyWaitOut, sourceIpsOut, tlsIn, tlsOut } from '@/api/schemas/credentials';
import { readProxyFault } from '@/lib/alerts/watch-proxy';
import { Refusal } from '@/lib/base/errors';
import { changeOAuth } from '@/lib/endpoints/change-oauth';
import { changeTls, describeTls } from '@/lib/endpoints/change-tls';
import { findEndpoint } from '@/lib/endpoints/find-endpoint';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { ENDPOINT_PATH } from './show';

const NO_TLS = { certificate: null, privateKey: null, ca: null };
const NO_OAUTH = { tokenUrl: null, clientId: null, scopes: [], audience: null, clientAuth: null };

export const credentialRoutes = [
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/tls`,
    summary: "Get the subjects and expiry of an endpoint's client certificate and private authorities",
    access: 'app-read',
    scopes: ['read'],
    response: tlsOut,
    async handle({ ctx, scope, params }) {
      const { sealed } = await findEndpoint(ctx, scope, params.endpoint_id);
      return describeTls(ctx.vault.open<EndpointSecrets>(sealed).tls);
    },
  }),
  route({
    method: 'put',
    path: `${ENDPOINT_PATH}/tls`,
    summary: "Replace an endpoint's client certificate and private authorities",
    access: 'app-write',
    audit: 'endpoint.tls.updated',
    body: tlsIn,
    response: tlsOut,
    async handle({ ctx, scope, params, body }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      if (!Object.values(body).some(Boolean)) throw new Refusal('tls-empty');
      return changeTls(ctx, scope, id, { ...NO_TLS, ...body });
    },
  }),
  route({
    method: 'patch',
    path: `${ENDPOINT_PATH}/tls`,
    summary: "Change an endpoint's client certificate or its private authorities, and keep the rest. Null removes one.",
    access: 'app-write',
    audit: 'endpoint.tls.updated',
    body: tlsIn,
    response: tlsOut,
    async handle({ ctx, scope, params, body }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      return changeTls(ctx, scope, id, body);
    },
  }),
  route({
    method: 'delete',
    path: `${ENDPOINT_PATH}/tls`,
    summary: "Remove an endpoint's client certificate and private authorities",
    access: 'app-write',
    audit: 'endpoint.tls.deleted',
    async handle({ ctx, scope, params }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      await changeTls(ctx, scope, id, NO_TLS);
    },
  }),
  route({
    method: 'get',
    path: `${ENDPOINT_PATH}/oauth`,
    summary: "Get an endpoint's OAuth client, without its secret",
    access: 'app-read',
    scopes: ['read'],
    response: oauthOut,
    async handle({ ctx, scope, params }) {
      const { sealed } = await findEndpoint(ctx, scope, params.endpoint_id);
      return ctx.vault.open<EndpointSecrets>(sealed).oauth ?? NO_OAUTH;
    },
  }),
  route({
    method: 'put',
    path: `${ENDPOINT_PATH}/oauth`,
    summary: 'Have an endpoint’s requests carry a token from OAuth’s client credentials grant',
    access: 'app-write',
    audit: 'endpoint.oauth.updated',
    body: oauthIn,
    response: oauthOut,
    async handle({ ctx, scope, params, body: { scopes = [], audience, clientAuth = 'basic', ...client } }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      const fields = { ...client, scopes, audience: audience || null, clientAuth };
      return (await changeOAuth(ctx, scope, id, fields)) ?? NO_OAUTH;
    },
  }),
  route({
    method: 'delete',
    path: `${ENDPOINT_PATH}/oauth`,
    summary: "Remove an endpoint's OAuth client",
    access: 'app-write',
    audit: 'endpoint.oauth.deleted',
    async handle({ ctx, scope, params }) {
      const { id } = await findEndpoint(ctx, scope, params.endpoint_id);
      await changeOAuth(ctx, scope, id, null);
    },
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/source-ips',
    summary: 'Get the addresses that requests come from',
    access: 'app-read',
    scopes: ['read'],
    response: sourceIpsOut,
    handle: ({ ctx }) => ({ sourceIps: ctx.settings.sourceIps }),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/proxy',
    summary: 'Get whether deliveries wait for Teslim’s own proxy',
    access: 'app-read',
    scopes: ['read'],
    response: proxyWaitOut,
    handle: async ({ ctx }) => ({ failingSince: (await readProxyFault(ctx))?.since ?? null }),
  }),
  route({
    method: 'get',
    path: '/overview/proxy',
    summary: 'Get what is wrong with the proxy, if anything is',
    access: 'operator',
    scopes: ['read'],
    response: proxyOut,
    handle: async ({ ctx }) => ({ fault: await readProxyFault(ctx) }),
  }),
];
