import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

const CLIENT = { clientId: 'teslim', clientSecret: 'the-client-secret', name: 'Acme ID' };

type Claims = { sub: string; email?: string; email_verified?: boolean | string };

/** An OpenID provider at which whoever `provider.user` says is signed in already. It checks the client and PKCE. */
export async function startOidc() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const grants = new Map<string, URLSearchParams>();
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = {
    settings: { issuer, ...CLIENT },
    user: { sub: 'nobody' } as Claims,
    /** As the standard has it: the ID token names the subject, and only UserInfo has the address. */
    terse: false,
    close: () => void server.close().closeAllConnections(),
  };

  function idToken(nonce: string | null) {
    const iat = Math.floor(Date.now() / 1000);
    const user = provider.terse ? { sub: provider.user.sub } : provider.user;
    const signed = [{ alg: 'RS256' }, { ...user, iss: issuer, aud: CLIENT.clientId, iat, exp: iat + 600, nonce }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
  }

  server.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    const json = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    switch (pathname) {
      case '/.well-known/openid-configuration':
        return json({
          issuer,
          authorization_endpoint: `${issuer}/authorize`,
          token_endpoint: `${issuer}/token`,
          userinfo_endpoint: `${issuer}/userinfo`,
          jwks_uri: `${issuer}/keys`,
        });
      case '/keys':
        return json({ keys: [publicKey.export({ format: 'jwk' })] });
      case '/userinfo':
        return json(provider.user);
      case '/authorize': {
        const code = randomUUID();
        grants.set(code, searchParams);
        const answer = new URLSearchParams({ code, state: searchParams.get('state') });
        return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${answer}` }).end();
      }
      case '/token': {
        const form = new URLSearchParams(await text(request));
        const grant = grants.get(form.get('code'));
        grants.delete(form.get('code'));
        const challenge = createHash('sha256')
          .update(form.get('code_verifier') ?? '')
          .digest('base64url');
        const knowsClient =
          request.headers.authorization === `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.clientSecret}`)}`;
        if (!knowsClient || grant?.get('code_challenge') !== challenge) return json({ error: 'invalid_grant' }, 400);
        return json({ token_type: 'Bearer', access_token: randomUUID(), id_token: idToken(grant.get('nonce')) });
      }
      default:
        return json({}, 404);
    }
  });
  return provider;
}
