import { z } from 'zod';
import { clientAddressOf } from '@/api/client-address';
import { route } from '@/api/route';
import { accountOut, meOut, newPassword } from '@/api/schemas/access';
import { changePassword } from '@/lib/accounts/change-password';
import { endSession } from '@/lib/accounts/sessions';
import { findOwnAccount } from '@/lib/accounts/users';
import { Refusal } from '@/lib/base/errors';
import { KEY_SCOPES } from '@/policy/access';
import { showAccount } from './users';

export const meRoutes = [
  route({
    method: 'get',
    path: '/me',
    summary: 'Get the caller and their roles',
    access: 'signed-in',
    scopes: KEY_SCOPES,
    response: meOut,
    handle: ({ ctx, caller }) => ({
      ...caller,
      roles: Object.fromEntries(caller.roles),
      traces: caller.operator && ctx.settings.traces !== null,
      headerPrefix: ctx.settings.headerPrefix,
      demo: ctx.settings.demo,
    }),
  }),
  route({
    method: 'get',
    path: '/me/account',
    summary: "Get the signed-in user's account",
    access: 'signed-in',
    scopes: [],
    response: accountOut,
    handle: async ({ ctx, caller }) => showAccount(ctx, await findOwnAccount(ctx, caller)),
  }),
  route({
    method: 'put',
    path: '/me/password',
    summary: "Change the signed-in user's password, and end their other sign-ins",
    access: 'signed-in',
    audit: 'user.password.changed',
    body: z.object({ currentPassword: z.string().optional(), password: newPassword }),
    handle: ({ ctx, caller, body, http }) =>
      changePassword(ctx, caller, { ...body, address: clientAddressOf(ctx.settings, http) }),
  }),
  route({
    method: 'post',
    path: '/auth/logout',
    summary: 'End the portal token or the sign-in that makes this call',
    access: 'signed-in',
    audit: 'user.signed-out',
    ownIdempotency: true,
    async handle({ ctx, caller }) {
      if (caller.kind === 'key' || !caller.tokenId) {
        throw new Refusal('key-cannot-log-out');
      }
      await endSession(ctx, caller.tokenId);
    },
  }),
];
