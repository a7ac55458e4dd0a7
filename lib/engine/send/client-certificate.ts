import type { TlsCredentials } from './credentials';
import type { Exchange } from './sender';

// The alerts with which a server turns a client's certificate down (RFC 8446, 6.2). Before TLS 1.3 a handshake failure may be one.
const REFUSAL = /\((ERR_SSL_\w*ALERT_(UNKNOWN_CA|\w*CERTIFICATE\w*|ACCESS_DENIED|DECRYPT_ERROR|HANDSHAKE_FAILURE))\)$/;

/** Says what a failure means, given that a client certificate was offered. */
export function explainCertificate(exchange: Exchange, url: string, tls: TlsCredentials | undefined): Exchange {
  const { outcome, errorDetail, at } = exchange;
  if (outcome.kind === 'answered' || !tls?.client || !url.startsWith('https:')) return exchange;
  const alert = REFUSAL.exec(errorDetail ?? '')?.[1];
  // Some servers, such as Node's, send no alert and hang up.
  if (!alert && outcome.cause !== 'reset') return exchange;
  if (tls.client.expiresAt <= at) {
    const detail = `The client certificate expired at ${new Date(tls.client.expiresAt).toISOString()} (CLIENT_CERT_EXPIRED)`;
    return { ...exchange, outcome: { kind: 'unreachable', cause: 'tls' }, errorDetail: detail };
  }
  const detail = alert
    ? `The server refused the client certificate with ${alert} (CLIENT_CERT_REFUSED)`
    : `${errorDetail}, perhaps because of the client certificate (CLIENT_CERT_RESET)`;
  return { ...exchange, errorDetail: detail };
}
