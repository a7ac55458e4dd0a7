import { z } from 'zod';
import { linkOrigin } from '@/api/link-origin';
import { type Route, route } from '@/api/route';
import { linkOut, operatorOut, recoveredOut, rekeyOut } from '@/api/schemas/admin';
import { timeIn } from '@/api/schemas/common';
import { actorOf } from '@/lib/access/caller';
import { createOperator } from '@/lib/accounts/create-operator';
import { createSignInLink } from '@/lib/accounts/sign-in-link';
import { recoverAll } from '@/lib/recoveries/recover-all';
import { rekey } from '@/lib/secrets/rekey';

/** What `teslim admin` calls. */
export const adminRoutes: Route[] = [
  route({
    method: 'post',
    path: '/admin/operator',
    summary: 'Make an operator, and a link that signs them in',
    access: 'operator',
    body: z.object({ email: z.string(), password: z.string().optional() }),
    response: operatorOut,
    async handle({ ctx, body, http }) {
      const { id, email } = await createOperator(ctx, body);
      return { id, email, url: await createSignInLink(ctx, { email, baseUrl: linkOrigin(ctx.settings, http) }) };
    },
  }),
  route({
    method: 'post',
    path: '/admin/sign-in-link',
    summary: 'Make a link that signs an account in, by default the first operator',
    access: 'operator',
    body: z.object({ email: z.string().optional() }),
    response: linkOut,
    handle: async ({ ctx, body, http }) => ({
      url: await createSignInLink(ctx, { ...body, baseUrl: linkOrigin(ctx.settings, http) }),
    }),
  }),
  route({
    method: 'post',
    path: '/admin/rekey',
    summary: 'Encrypt every stored secret with the current TESLIM_SECRET',
    access: 'operator',
    response: rekeyOut,
    ownIdempotency: true,
    handle: async ({ ctx }) => ({ resealed: await rekey(ctx) }),
  }),
  route({
    method: 'post',
    path: '/admin/recover',
    summary: 'Recover every endpoint that has missed a message since a time',
    access: 'operator',
    body: z.object({
      since: timeIn,
      activate: z.boolean().default(false).describe('First activate the endpoints that a policy disabled'),
    }),
    response: recoveredOut,
    status: 202,
    handle: async ({ ctx, caller, body }) => ({ data: await recoverAll(ctx, { ...body, actor: actorOf(caller) }) }),
  }),
];
