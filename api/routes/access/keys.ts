import { route } from '@/api/route';
import { keepIn, keepQuery, keyIn, keyOut, madeOut, newKeyOut, tokenIn } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { scopeFor } from '@/lib/access/scope';
import { isStopped } from '@/lib/access/settings-key';
import { createKey, keepFromKey, listKeys, madeByKey, revokeKey, revokeToken } from '@/lib/accounts/keys';
import { listMade } from '@/lib/accounts/made';
import type { Token } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import { movedTo } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { KeyScope } from '@/policy/access';
import { inQuery } from './keep';

type Shown<Key> = Omit<Key, 'scopes'> & { scopes: KeyScope[] | null; stopped: boolean };

export function showKey<Key extends Token>({ settings }: Context, key: Key): Shown<Key> {
  const scopes = key.scopes.length > 0 ? (key.scopes as KeyScope[]) : null;
  return { ...key, scopes, appId: key.keyAppId ?? key.appId, stopped: isStopped(settings, key) };
}

export const keyRoutes = [
  route({
    method: 'get',
    path: '/key',
    summary: 'List operator keys',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(keyOut),
    handle: async ({ ctx, query }) => mapPage(await listKeys(ctx, null, query), (key) => showKey(ctx, key)),
  }),
  route({
    method: 'post',
    path: '/key',
    summary: 'Make an operator key',
    access: 'operator',
    audit: 'key.created',
    body: keyIn,
    response: newKeyOut,
    status: 201,
    async handle({ ctx, caller, body: { appId, scopes, ...fields } }) {
      const only = appId === undefined ? undefined : await scopeFor(ctx, caller, appId).catch(movedTo(() => ['appId']));
      return showKey(
        ctx,
        await createKey(ctx, caller, { ...fields, scopes: scopes && [...new Set(scopes)], keyAppId: only?.app.id }),
      );
    },
  }),
  route({
    method: 'delete',
    path: '/key/{key_id}',
    summary: 'Revoke an operator key, with what it made',
    access: 'operator',
    audit: 'key.deleted',
    query: keepQuery,
    handle: ({ ctx, caller, params, query }) => revokeKey(ctx, caller, params.key_id, query.keep).catch(inQuery),
  }),
  route({
    method: 'get',
    path: '/key/{key_id}/made',
    summary: 'List what ends with a key. The id `settings` stands for TESLIM_API_KEY.',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(madeOut),
    handle: async ({ ctx, params, query }) => listMade(ctx, await madeByKey(ctx.db.prisma, params.key_id), query),
  }),
  route({
    method: 'post',
    path: '/key/{key_id}/keep',
    summary: 'Become the maker of some of what a key made',
    access: 'operator',
    audit: { action: 'key.handed-over', shows: ['keep'] },
    body: keepIn,
    handle: ({ ctx, caller, params, body }) => keepFromKey(ctx, caller, params.key_id, body.keep),
  }),
  route({
    method: 'get',
    path: '/app/{app_id}/token',
    summary: "List an application's tokens",
    access: 'app-grant',
    scopes: ['read'],
    query: pageQuery,
    response: pageOut(keyOut),
    handle: async ({ ctx, scope, query }) =>
      mapPage(await listKeys(ctx, scope.app.id, query), (key) => showKey(ctx, key)),
  }),
  route({
    method: 'post',
    path: '/app/{app_id}/token',
    summary: 'Make a token for an application',
    access: 'app-grant',
    audit: 'token.created',
    body: tokenIn,
    response: newKeyOut,
    status: 201,
    handle: async ({ ctx, caller, scope, body }) =>
      showKey(ctx, await createKey(ctx, caller, { ...body, appId: scope.app.id })),
  }),
  route({
    method: 'delete',
    path: '/app/{app_id}/token/{token_id}',
    summary: "Revoke an application's token",
    access: 'app-grant',
    audit: 'token.deleted',
    handle: ({ ctx, scope, params }) => revokeToken(ctx, scope.app.id, params.token_id),
  }),
];
