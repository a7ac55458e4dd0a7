import { type Route, route } from '@/api/route';
import { keyIn, keyOut, newKeyOut, tokenIn } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { createKey, listKeys, revokeKey } from '@/lib/accounts/keys';

export const keyRoutes: Route[] = [
  route({
    method: 'get',
    path: '/key',
    summary: 'List operator keys',
    access: 'operator',
    query: pageQuery,
    response: pageOut(keyOut),
    handle: ({ ctx, query }) => listKeys(ctx, null, query),
  }),
  route({
    method: 'post',
    path: '/key',
    summary: 'Make an operator key',
    access: 'operator',
    body: keyIn,
    response: newKeyOut,
    status: 201,
    handle: ({ ctx, caller, body }) => createKey(ctx, caller, body),
  }),
  route({
    method: 'delete',
    path: '/key/{key_id}',
    summary: 'Revoke an operator key',
    access: 'operator',
    handle: ({ ctx, params }) => revokeKey(ctx, null, params.key_id),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/token',
    summary: "List an application's tokens",
    access: 'app-grant',
    query: pageQuery,
    response: pageOut(keyOut),
    handle: ({ ctx, scope, query }) => listKeys(ctx, scope.app.id, query),
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/token',
    summary: 'Make a token for an application',
    access: 'app-grant',
    body: tokenIn,
    response: newKeyOut,
    status: 201,
    handle: ({ ctx, caller, scope, body }) => createKey(ctx, caller, { ...body, appId: scope.app.id }),
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/token/{token_id}',
    summary: "Revoke an application's token",
    access: 'app-grant',
    handle: ({ ctx, scope, params }) => revokeKey(ctx, scope.app.id, params.token_id),
  }),
];
