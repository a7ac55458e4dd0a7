import { z } from 'zod';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { renewTokenAt } from '@/policy/credentials';
import { diagnose, TOKEN_REQUEST } from '@/policy/diagnosis';
import type { Cause } from '@/policy/outcome';
import { type Instant, SECOND_MS } from '@/policy/time';
import { jsonPostHeaders } from './build-request';
import { explainCertificate } from './client-certificate';
import type { OAuthClient, TlsCredentials } from './credentials';
import { Unreachable } from './failure';
import { bodyText } from './response-body';
import type { Exchange, Post, PostOptions } from './sender';

export type Token = { value: string; renewAt: Instant };

const MAX_ANSWER_BYTES = 64 * 1024;
const MAX_KEPT_TOKENS = 20_000;

const granted = z.object({
  // It has to fit into a header.
  access_token: z.string().regex(/^[!-~]{1,16000}$/),
  // Some servers write the number as text.
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

// Those of RFC 6749 and RFC 8707. The rest of an answer may quote the secret or hold a token, and is never shown.
const refused = z.object({
  error: z
    .string()
    .regex(
      /^(invalid_(request|client|grant|scope|target)|unauthorized_client|unsupported_grant_type|access_denied|server_error|temporarily_unavailable)$/,
    ),
});

const formEncoded = (text: string): string => new URLSearchParams({ '': text }).toString().slice(1);

/** RFC 6749, 2.3.1: each part is form-encoded first. */
export function basicCredentialsOf({ clientId, clientSecret }: OAuthClient): string {
  return btoa(`${formEncoded(clientId)}:${formEncoded(clientSecret)}`);
}

function tokenRequestOf(client: OAuthClient, prefix: string): Post {
  const form = new URLSearchParams({ grant_type: 'client_credentials' });
  const headers: Post['headers'] = {
    ...jsonPostHeaders(prefix),
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
  };
  if (client.scopes.length > 0) form.set('scope', client.scopes.join(' '));
  if (client.audience) form.set('audience', client.audience);
  if (client.clientAuth === 'basic') headers.authorization = `Basic ${basicCredentialsOf(client)}`;
  else {
    form.set('client_id', client.clientId);
    form.set('client_secret', client.clientSecret);
  }
  return { url: client.tokenUrl, headers, body: form.toString() };
}

const failure = (cause: Cause, detail: string): Unreachable => new Unreachable(cause, TOKEN_REQUEST + detail);

function jsonOf({ responseHead, responseHeaders }: Exchange): unknown {
  try {
    return JSON.parse(bodyText(responseHead ?? Buffer.alloc(0), responseHeaders?.['content-type'], false));
  } catch {
    return undefined;
  }
}

function readToken(exchange: Exchange, askedAt: Instant): Token | Unreachable {
  const { outcome, errorDetail } = exchange;
  if (outcome.kind === 'unreachable') return failure(outcome.cause, errorDetail ?? outcome.cause);
  const [answer, said] = [jsonOf(exchange), `The server answered ${outcome.status}`];
  const token = granted.safeParse(answer).data;
  const succeeded = outcome.status < 300;
  if (token && succeeded) return { value: token.access_token, renewAt: renewTokenAt(askedAt, token.expires_in) };
  const error = refused.safeParse(answer).data?.error;
  if (error) return failure('token', `${said} (${error})`);
  return failure('token', succeeded ? `${said}, with no usable access_token in JSON` : said);
}

/** The token server is offered the client certificate too (RFC 8705). Its own may be from the private authority or a public one. */
async function fetchToken(
  ctx: Context,
  client: OAuthClient,
  tls: TlsCredentials | undefined,
  { timeoutMs, spentMs = 0, signal, appId }: PostOptions,
): Promise<Token | Unreachable> {
  const [request, askedAt] = [tokenRequestOf(client, ctx.settings.headerPrefix), ctx.clock.now()];
  const options = { timeoutMs, spentMs, signal, appId, maxBodyBytes: MAX_ANSWER_BYTES };
  let exchange = await ctx.sender.post(request, { ...options, tls });
  if (tls?.ca.length && diagnose({ result: 'tls', detail: exchange.errorDetail }) === 'certificate-untrusted') {
    const publicly = { ...tls, id: `${tls.id} public`, ca: [] };
    exchange = await ctx.sender.post(request, { ...options, spentMs: exchange.durationMs, tls: publicly });
  }
  return readToken(explainCertificate(exchange, request.url, tls), askedAt);
}

/** Tokens live in memory alone, so each process has its own. A promise is a request that is out. */
const tokensOf = perContext(() => new Map<string, Token | Promise<Token | Unreachable>>());

function within<T>({ clock }: Context, ms: number, work: Promise<T>): Promise<T | null> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(null));
    work.finally(cancel).then(resolve, reject);
  });
}

/**
 * A token that is not near its expiry and is not the `rejected` one, or why there is none. Those who ask at once share
 * one request, each under its own deadline.
 */
export async function tokenFor(
  ctx: Context,
  { oauth: client, tls }: { oauth: OAuthClient; tls?: TlsCredentials },
  options: PostOptions,
  rejected?: Token,
): Promise<Token | Unreachable> {
  // A token may be bound to the certificate that it was asked for with.
  const [tokens, key] = [tokensOf(ctx), `${client.id} ${tls?.id}`];
  const startedAt = ctx.clock.now() - (options.spentMs ?? 0);
  for (;;) {
    const [known, now] = [tokens.get(key), ctx.clock.now()];
    const spentMs = Math.max(0, now - startedAt);
    const isOut = known instanceof Promise;
    if (known && !isOut && known !== rejected && known.renewAt > now) return known;
    if (spentMs >= options.timeoutMs) break;
    if (isOut) {
      const shared = await within(ctx, options.timeoutMs - spentMs, known);
      if (!shared) break;
      // That was another's deadline.
      if (shared instanceof Unreachable && shared.cause === 'timeout') continue;
      return shared;
    }

    const fetching = fetchToken(ctx, client, tls, { ...options, spentMs })
      .finally(() => tokens.delete(key))
      .then((result) => {
        if (!(result instanceof Unreachable)) tokens.set(key, result);
        return result;
      });
    tokens.set(key, fetching);
    const [oldest] = tokens.keys();
    if (oldest && tokens.size > MAX_KEPT_TOKENS) tokens.delete(oldest);
    return fetching;
  }
  return failure('timeout', `No answer within ${options.timeoutMs / SECOND_MS} s`);
}
