import { z } from 'zod';
import { linkOrigin } from '@/api/link-origin';
import { type Route, route } from '@/api/route';
import { type accountOut, resetLinkOut, userOut } from '@/api/schemas/access';
import { pageOut, pageQuery } from '@/api/schemas/common';
import { createResetLink } from '@/lib/accounts/reset-password';
import { deleteUser, demoteOperator, findUser, listUsers } from '@/lib/accounts/users';
import type { User } from '@/lib/db/generated/client';
import { mapPage } from '@/lib/db/paging';

export function showAccount({ passwordHash, identity, ...user }: User): z.input<typeof accountOut> {
  return { ...user, hasPassword: passwordHash !== null, hasIdentity: identity !== null };
}

export const userRoutes: Route[] = [
  route({
    method: 'get',
    path: '/user',
    summary: 'List everyone who has an account',
    access: 'operator',
    query: pageQuery.extend({ q: z.string().max(256).default('').describe('Any part of an e-mail address') }),
    response: pageOut(userOut),
    handle: async ({ ctx, query }) =>
      mapPage(await listUsers(ctx, query.q, query), (user) => ({
        ...showAccount(user),
        applicationCount: user._count.memberships,
      })),
  }),
  route({
    method: 'post',
    path: '/user/{user_id}/reset-link',
    summary: "Make a link that resets a user's password",
    access: 'operator',
    response: resetLinkOut,
    handle: async ({ ctx, params, http }) =>
      createResetLink(ctx, await findUser(ctx, params.user_id), linkOrigin(ctx.settings, http)),
  }),
  route({
    method: 'post',
    path: '/user/{user_id}/demote',
    summary: "Take away a user's operator role",
    access: 'operator',
    handle: ({ ctx, caller, params }) => demoteOperator(ctx, caller, params.user_id),
  }),
  route({
    method: 'delete',
    path: '/user/{user_id}',
    summary: 'Delete an account',
    access: 'operator',
    handle: ({ ctx, caller, params }) => deleteUser(ctx, caller, params.user_id),
  }),
];
