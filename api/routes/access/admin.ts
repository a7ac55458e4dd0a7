import { z } from 'zod';
import { linkOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { linkOut, operatorOut } from '@/api/schemas/admin';
import { createOperator } from '@/lib/accounts/create-operator';
import { createSignInLink } from '@/lib/accounts/sign-in-link';

/** What `teslim admin` calls to let someone in. */
export const adminAccessRoutes = [
  route({
    method: 'post',
    path: '/admin/operator',
    summary: 'Make an operator, and a link that signs them in',
    access: 'operator',
    audit: 'operator.created',
    body: z.object({
      email: z.string(),
      password: z.string().optional(),
      readOnly: z.boolean().optional().describe('Left out, an operator stays as they are'),
    }),
    response: operatorOut,
    async handle({ ctx, caller, body, http }) {
      const { id, email, readOnly } = await createOperator(ctx, body, caller);
      return {
        id,
        email,
        readOnly,
        url: await createSignInLink(ctx, { email, baseUrl: linkOrigin(ctx.settings, http) }, caller),
      };
    },
  }),
  route({
    method: 'post',
    path: '/admin/sign-in-link',
    summary: 'Make a link that signs an account in, by default the first operator',
    access: 'operator',
    audit: 'user.sign-in-link.created',
    body: z.object({ email: z.string().optional() }),
    response: linkOut,
    handle: async ({ ctx, caller, body, http }) => ({
      url: await createSignInLink(ctx, { ...body, baseUrl: linkOrigin(ctx.settings, http) }, caller),
    }),
  }),
];
