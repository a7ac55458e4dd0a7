import { parse } from 'hono/utils/cookie';
import type { AuthOptions, Profile } from 'next-auth';
import type { CredentialsConfig } from 'next-auth/providers/credentials';
import type { OAuthConfig } from 'next-auth/providers/oauth';
import type { IncomingMessage } from 'node:http';
import { cookieCaller } from '@/lib/access/authenticate';
import { sessionCookie } from '@/lib/access/session-cookie';
import { endSession, SESSION_LIFETIME_MS } from '@/lib/accounts/sessions';
import { signInWithLink, signInWithPassword } from '@/lib/accounts/sign-in';
import { connectIdentity, signInWithIdentity } from '@/lib/accounts/sign-in-with-identity';
import { withAudit } from '@/lib/audit/trail';
import { auditActorOf } from '@/lib/audit/write-entry';
import { Refusal } from '@/lib/base/errors';
import type { Settings } from '@/lib/base/settings';
import type { Context } from '@/lib/context';
import { SECOND_MS } from '@/policy/time';
import { clientAddress, ipOf } from './client-address';

const ADDRESS_HEADER = 'x-teslim-client-address';
const IP_HEADER = 'x-teslim-client-ip';
const RETURN_COOKIE = 'teslim.return';

type Claims = Profile & { iss: string; sub: string; email_verified?: boolean | string | null };

/**
 * Gives next-auth's route its options. They go by a global, because the Next bundle holds neither lib/ nor a database.
 * The returned function must see each request before Next does, since a route there cannot see the socket.
 */
export function installAuth(ctx: Context, url: string): (request: IncomingMessage) => void {
  process.env.NEXTAUTH_URL = url;
  Reflect.set(globalThis, Symbol.for('teslim.authOptions'), (headers: Headers) => optionsFor(ctx, headers));
  return (request) => {
    request.headers[ADDRESS_HEADER] = clientAddress(ctx.settings, request);
    request.headers[IP_HEADER] = ipOf(ctx.settings, request) ?? '';
  };
}

/** These requests pass no route, so each names its action here. The work says who the actor is. */
function audited<T>(ctx: Context, headers: Headers, action: string, work: (ctx: Context) => Promise<T>): Promise<T> {
  const origin = { actor: auditActorOf(undefined), ip: headers.get(IP_HEADER) || null };
  return withAudit(ctx, { ...origin, action, appId: null, targetId: null, changes: {}, readers: 'operators' }, work);
}

function optionsFor(ctx: Context, headers: Headers): AuthOptions {
  const { name, secure, secret } = sessionCookie(ctx.settings);
  const cookieOptions = { httpOnly: true, sameSite: 'lax', path: '/', secure } as const;
  const address = headers.get(ADDRESS_HEADER) ?? '';
  let oidcSessionId: string | undefined;

  return {
    secret,
    session: { strategy: 'jwt', maxAge: SESSION_LIFETIME_MS / SECOND_MS },
    cookies: {
      sessionToken: { name, options: cookieOptions },
      callbackUrl: { name: RETURN_COOKIE, options: cookieOptions },
    },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    providers: [
      credentials(ctx, 'password', (field) =>
        audited(ctx, headers, 'user.signed-in', (own) =>
          signInWithPassword(own, { email: field('email'), password: field('password'), address }),
        ),
      ),
      credentials(ctx, 'link', (field) =>
        audited(ctx, headers, 'user.signed-in', (own) => signInWithLink(own, field('token'))),
      ),
      ...(ctx.settings.oidc ? [oidc(ctx.settings.oidc)] : []),
    ],
    callbacks: {
      async signIn({ account, profile }) {
        if (account?.type !== 'oauth') return true;
        const outcome = await returnFromProvider(ctx, headers, profile as Claims);
        if ('redirect' in outcome) return outcome.redirect;
        oidcSessionId = outcome.sessionId;
        return true;
      },
      redirect({ url }) {
        // Without TESLIM_URL, the browser stays on whichever name it used for this server.
        const own = ctx.settings.url ?? `http://${headers.get('host')}`;
        const target = URL.parse(url, own);
        return target?.origin === new URL(own).origin ? target.href : own;
      },
      jwt: ({ token }) => ({ sub: oidcSessionId ?? token.sub }),
    },
    events: {
      signOut: ({ token }) => audited(ctx, headers, 'user.signed-out', (own) => endSession(own, token.sub ?? '')),
    },
    logger: {
      // Only the message: the rest of what next-auth passes can hold a provider's tokens.
      error: (code, detail) => ctx.log.warn({ code, reason: detail.message }, 'A sign-in failed'),
      warn: (code) => ctx.log.warn({ code }, 'next-auth warns'),
    },
  };
}

/** What the browser is told of a failure. The page puts it into words. */
function causeOf(ctx: Context, error: unknown): Pick<Refusal, 'reason' | 'params'> {
  if (error instanceof Refusal) return { reason: error.reason, params: error.params };
  ctx.log.error({ err: error }, 'A sign-in failed');
  return { reason: 'sign-in-failed', params: {} };
}

function credentials(
  ctx: Context,
  id: string,
  signIn: (field: (name: string) => string) => Promise<string>,
): CredentialsConfig {
  return {
    id,
    name: id,
    type: 'credentials',
    credentials: {},
    async authorize(body) {
      try {
        return { id: await signIn((name) => String(body?.[name] ?? '')) };
      } catch (error) {
        // next-auth passes on an error's message, and nothing else.
        throw new Error(JSON.stringify(causeOf(ctx, error)), { cause: error });
      }
    },
  };
}

function oidc({ issuer, name, clientId, clientSecret }: NonNullable<Settings['oidc']>): OAuthConfig<Claims> {
  return {
    id: 'oidc',
    name,
    type: 'oauth',
    clientId,
    clientSecret,
    wellKnown: `${issuer.replace(/\/+$/, '')}/.well-known/openid-configuration`,
    authorization: { params: { scope: 'openid email' } },
    checks: ['pkce', 'state', 'nonce'],
    userinfo: {
      // Providers that keep to the letter of the standard put the address in UserInfo only, not in the ID token.
      async request({ client, tokens }) {
        const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        const claims = tokenSet.claims();
        return claims.email ? claims : { ...(await client.userinfo(tokenSet)), iss: claims.iss };
      },
    },
    profile: (claims) => ({ id: claims.sub }),
  };
}

/** Signs the identity in or, if the account page sent the user out for that, connects it to their account. */
async function returnFromProvider(
  ctx: Context,
  headers: Headers,
  claims: Claims,
): Promise<{ sessionId: string } | { redirect: string }> {
  const identity = {
    issuer: claims.iss,
    subject: claims.sub,
    email: claims.email,
    // Some providers send it as a string.
    emailVerified: claims.email_verified == null ? undefined : [true, 'true'].includes(claims.email_verified),
  };
  const cookie = headers.get('cookie') ?? '';
  const connecting = parse(cookie)[RETURN_COOKIE]?.endsWith('/account?connect');
  try {
    const caller = connecting ? await cookieCaller(ctx, cookie) : null;
    if (caller?.kind !== 'user')
      return { sessionId: await audited(ctx, headers, 'user.signed-in', (own) => signInWithIdentity(own, identity)) };
    return {
      sessionId: await audited(ctx, headers, 'user.identity.connected', (own) =>
        connectIdentity(own, caller.id, identity),
      ),
    };
  } catch (error) {
    return { redirect: `${connecting ? '/account' : '/sign-in'}?error=${causeOf(ctx, error).reason}` };
  }
}
