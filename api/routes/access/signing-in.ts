import { z } from 'zod';
import { clientAddressOf } from '@/api/client-address';
import { trustedOrigin } from '@/api/link-origin';
import { route } from '@/api/route';
import { linkOut, linkToken, mailLanguage, newPassword, signInOptionsOut } from '@/api/schemas/access';
import { cookieCaller } from '@/lib/access/authenticate';
import { acceptInvitation, signUpByInvitation } from '@/lib/accounts/accept-invitation';
import { describeLink } from '@/lib/accounts/describe-link';
import { requestReset, resetPassword } from '@/lib/accounts/reset-password';
import { requestSignUp, signUp } from '@/lib/accounts/sign-up';
import { isGuest } from '@/policy/access';

// A link's token travels in a body, which no access log keeps.
const link = z.object({ token: linkToken });

/** What comes before a sign-in. The sign-in itself is next-auth's, under /api/auth. */
export const signingInRoutes = [
  route({
    method: 'get',
    path: '/auth/options',
    summary: 'Get the ways to sign in and up',
    access: 'public',
    response: signInOptionsOut,
    async handle({ ctx, http }) {
      const { signup, smtpUrl, oidc, entryUrl = null } = ctx.settings;
      const caller = await cookieCaller(ctx, http.req.header('cookie'));
      const signedInAs = caller?.kind === 'user' ? caller.name : null;
      return {
        openSignUp: signup === 'open',
        mail: Boolean(smtpUrl),
        oidcName: oidc?.name ?? null,
        entryUrl,
        signedInAs,
        signedInAsGuest: caller !== null && isGuest(caller),
      };
    },
  }),
  route({
    method: 'post',
    path: '/auth/sign-up/request',
    summary: 'Mail a link to sign up with, where sign-up is open',
    access: 'public',
    audit: { none: 'Anyone may ask, and nothing changes until the link is used' },
    body: z.object({ email: z.string(), language: mailLanguage }),
    handle: ({ ctx, body, http }) =>
      requestSignUp(ctx, {
        ...body,
        address: clientAddressOf(ctx.settings, http),
        baseUrl: trustedOrigin(ctx.settings, http),
      }),
  }),
  route({
    method: 'post',
    path: '/auth/sign-up',
    summary: 'Make an account with a sandbox application, where sign-up is open',
    access: 'public',
    audit: 'user.signed-up',
    body: z.object({
      email: z.string(),
      password: newPassword,
      appName: z.string().trim().max(256).optional(),
      token: linkToken.optional().describe('From the mailed link. Required where the server sends e-mail.'),
    }),
    handle: ({ ctx, body, http }) => signUp(ctx, { ...body, address: clientAddressOf(ctx.settings, http) }),
  }),
  route({
    method: 'post',
    path: '/auth/link',
    summary: 'Say what a one-time link does, without spending it',
    access: 'public',
    audit: { none: 'It only reads' },
    body: link,
    response: linkOut,
    handle: ({ ctx, body }) => describeLink(ctx, body.token),
  }),
  route({
    method: 'post',
    path: '/auth/invitation/sign-up',
    summary: 'Accept an invitation by making an account',
    access: 'public',
    audit: 'invitation.accepted',
    body: link.extend({ password: newPassword }),
    handle: ({ ctx, body }) => signUpByInvitation(ctx, body.token, body.password),
  }),
  route({
    method: 'post',
    path: '/auth/invitation/accept',
    summary: 'Accept an invitation as the signed-in user',
    access: 'signed-in',
    audit: 'invitation.accepted',
    body: link,
    handle: ({ ctx, caller, body }) => acceptInvitation(ctx, caller, body.token),
  }),
  route({
    method: 'post',
    path: '/auth/reset/request',
    summary: 'Mail a password reset link, if the address has an account',
    access: 'public',
    audit: { none: 'Anyone may ask, and nothing changes until the link is used' },
    body: z.object({
      email: z.string(),
      language: mailLanguage,
      invitation: linkToken
        .optional()
        .describe('The token of an invitation to that address, to which the link then leads on'),
    }),
    handle: ({ ctx, body, http }) =>
      requestReset(ctx, {
        ...body,
        address: clientAddressOf(ctx.settings, http),
        baseUrl: trustedOrigin(ctx.settings, http),
      }),
  }),
  route({
    method: 'post',
    path: '/auth/reset',
    summary: 'Set a new password by a reset link, and end every sign-in',
    access: 'public',
    audit: 'user.password.reset',
    body: link.extend({ password: newPassword }),
    handle: ({ ctx, body }) => resetPassword(ctx, body.token, body.password),
  }),
];
