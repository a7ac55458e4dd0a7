import { z } from 'zod';
import { linkOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { accountOut, keepIn, keepQuery, madeOut, resetLinkOut, userOut, userPatch } from '@/api/schemas/access';
import { anyCase, pageOut, pageQuery } from '@/api/schemas/common';
import { endingWith, listMade } from '@/lib/accounts/made';
import { createResetLink } from '@/lib/accounts/reset-password';
import { isConnectedTo } from '@/lib/accounts/sign-in-with-identity';
import { deleteUser, demoteOperator, findUser, listUsers, setReadOnly } from '@/lib/accounts/users';
import type { User } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { inQuery } from './keep';

export function showAccount({ settings: { oidc } }: Context, user: User): z.input<typeof accountOut> {
  const hasIdentity = user.identity !== null;
  const formerProvider = hasIdentity && !(oidc && isConnectedTo(user, oidc.issuer));
  return { ...user, hasPassword: user.passwordHash !== null && !hasIdentity, hasIdentity, formerProvider };
}

export const userRoutes = [
  route({
    method: 'get',
    path: '/user',
    summary: 'List everyone who has an account',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery.extend({ q: z.string().max(256).default('').describe('Any part of an e-mail address') }),
    response: pageOut(userOut),
    handle: async ({ ctx, query }) =>
      mapPage(await listUsers(ctx, query.q, query), (user) => ({
        ...showAccount(ctx, user),
        applicationCount: user._count.memberships,
      })),
  }),
  route({
    method: 'post',
    path: '/user/{user_id}/reset-link',
    summary: "Make a link that resets a user's password",
    access: 'operator',
    audit: 'user.reset-link.created',
    response: resetLinkOut,
    handle: ({ ctx, caller, params, http }) =>
      createResetLink(ctx, caller, params.user_id, linkOrigin(ctx.settings, http)),
  }),
  route({
    method: 'post',
    path: '/user/{user_id}/demote',
    summary: "Take away a user's operator role",
    access: 'operator',
    audit: 'operator.demoted',
    body: keepIn,
    handle: ({ ctx, caller, params, body }) => demoteOperator(ctx, caller, params.user_id, body.keep),
  }),
  route({
    method: 'patch',
    path: '/user/{user_id}',
    summary: 'Make an operator read-only, which ends what they made, or lift that',
    access: 'operator',
    audit: 'operator.updated',
    body: userPatch,
    response: accountOut,
    handle: async ({ ctx, caller, params, body }) =>
      showAccount(ctx, await setReadOnly(ctx, caller, params.user_id, body)),
  }),
  route({
    method: 'delete',
    path: '/user/{user_id}',
    summary: 'Delete an account, with what it made',
    access: 'operator',
    audit: 'user.deleted',
    query: keepQuery,
    handle: ({ ctx, caller, params, query }) => deleteUser(ctx, caller, params.user_id, query.keep).catch(inQuery),
  }),
  route({
    method: 'get',
    path: '/user/{user_id}/made',
    summary: 'List what ends if an account is deleted, or loses the operator role',
    access: 'operator',
    scopes: ['read'],
    query: pageQuery.extend({ losing: anyCase(z.enum(['account', 'operator'])).default('account') }),
    response: pageOut(madeOut),
    async handle({ ctx, params, query }) {
      const { id } = await findUser(ctx.db.prisma, params.user_id);
      return listMade(ctx, await endingWith(ctx.db.prisma, { of: query.losing, userId: id }), query);
    },
  }),
];
