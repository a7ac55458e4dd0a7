import type { Context } from '@/lib/context';
import type { SignedRequest } from './build-request';
import { MASK } from './check-url';
import { explainCertificate } from './client-certificate';
import type { OAuthClient, TlsCredentials } from './credentials';
import { echoesOf, withParts } from './echoes';
import type { EndpointSecrets } from './endpoint-secrets';
import { Unreachable } from './failure';
import { basicCredentialsOf, type Token, tokenFor } from './oauth-token';
import type { Exchange, PostOptions } from './sender';

type Credentials = { oauth: OAuthClient; tls?: TlsCredentials };

// A token comes with a new client each time that the endpoint's settings change.
const echoesByToken = new WeakMap<Token, string[]>();

function echoesOfToken(token: Token, client: OAuthClient): string[] {
  const known = echoesByToken.get(token);
  if (known) return known;
  // A JWT's parts are quoted by themselves too. The receiver may be the server that was told the client secret.
  const parts = withParts(token.value.replaceAll('.', ' '));
  const echoes = echoesOf([token.value, ...parts.slice(1), client.clientSecret, basicCredentialsOf(client)]);
  echoesByToken.set(token, echoes);
  return echoes;
}

function withBearer({ headers }: SignedRequest, { value }: Token): SignedRequest['headers'] {
  const others = Object.entries(headers).filter(([name]) => name.toLowerCase() !== 'authorization');
  return { ...Object.fromEntries(others), authorization: `Bearer ${value}` };
}

async function postWithToken(
  ctx: Context,
  credentials: Credentials,
  request: SignedRequest,
  options: PostOptions,
): Promise<Exchange> {
  const { oauth, tls } = credentials;
  const at = ctx.clock.now() - (options.spentMs ?? 0);
  const spentMs = (): number => Math.min(Math.max(0, ctx.clock.now() - at), options.timeoutMs);
  request.shownHeaders = { ...request.shownHeaders, authorization: MASK };

  async function tryWith(rejected?: Token): Promise<Exchange> {
    const token = await tokenFor(ctx, credentials, { ...options, spentMs: spentMs() }, rejected);
    if (token instanceof Unreachable) {
      const noResponse = { responseHeaders: null, responseHead: null, responseCut: false };
      const outcome = { kind: 'unreachable', cause: token.cause } as const;
      return { outcome, at, durationMs: spentMs(), errorDetail: token.message, ...noResponse };
    }
    request.echoes = [...new Set([...request.echoes, ...echoesOfToken(token, oauth)])];
    const headers = withBearer(request, token);
    const exchange = await ctx.sender.post({ ...request, headers }, { ...options, spentMs: spentMs(), tls });
    const { outcome } = exchange;
    if (outcome.kind !== 'answered' || outcome.status !== 401) return explainCertificate(exchange, request.url, tls);
    if (rejected) return { ...exchange, errorDetail: 'The receiver answered 401 to a new token too (TOKEN_REJECTED)' };
    return spentMs() < options.timeoutMs ? tryWith(token) : exchange;
  }
  return tryWith();
}

/**
 * Hands a signed request to the transport, with the endpoint's client certificate and OAuth token if it goes to the
 * endpoint's own origin. A token is added to what `request` says that the record must mask.
 */
export function postAuthenticated(
  ctx: Context,
  { url, tls, oauth }: EndpointSecrets,
  request: SignedRequest,
  options: PostOptions,
): Promise<Exchange> {
  if (!tls && !oauth) return ctx.sender.post(request, options);
  if (request.url !== url && new URL(request.url).origin !== new URL(url).origin)
    return ctx.sender.post(request, options);
  if (oauth) return postWithToken(ctx, { oauth, tls }, request, options);
  return ctx.sender.post(request, { ...options, tls }).then((exchange) => explainCertificate(exchange, url, tls));
}
