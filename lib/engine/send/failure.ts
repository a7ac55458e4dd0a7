import { isIPv4 } from 'node:net';
import { Refusal } from '@/lib/base/errors';
import type { Cause } from '@/policy/outcome';
import { shorten } from '@/policy/shorten';

/** Why no status came back. The message is for the endpoint's developer. */
export class Unreachable extends Error {
  constructor(
    override readonly cause: Cause,
    message: string,
  ) {
    // A certificate's names and a parser's complaint are the receiver's own text.
    super(shorten(message, 300));
  }
}

type SocketError = NodeJS.ErrnoException & { address?: string; reason?: string };

const TLS_FAULTS: Record<string, string> = {
  CERT_HAS_EXPIRED: 'The certificate has expired',
  CERT_NOT_YET_VALID: 'The certificate is not valid yet',
  ERR_TLS_CERT_ALTNAME_INVALID: 'The certificate is for another name',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'The certificate is self-signed',
  SELF_SIGNED_CERT_IN_CHAIN: 'The certificate comes from an authority that is not trusted',
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: 'The certificate comes from an authority that is not trusted',
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: 'The certificate chain is incomplete or not trusted',
  ERR_SSL_WRONG_VERSION_NUMBER: 'The port does not speak TLS',
};

/** What the server's alert means. OpenSSL's versions differ in what their codes put before these words. */
const TLS_ALERTS: [RegExp, string][] = [
  [/ALERT_(CERTIFICATE_REQUIRED|BAD_CERTIFICATE)$/, 'The server wants a client certificate'],
  // Before TLS 1.3, one alert stands for both.
  [/ALERT_HANDSHAKE_FAILURE$/, 'The server wants a client certificate, or has no cipher in common with the sender'],
];

/** Whether this machine ran out of something, or Teslim asked undici for the impossible. */
export function isOwnFault({ code = '', address = '' }: SocketError): boolean {
  // For an IPv6 address it means that this machine has no IPv6, which no wait will mend.
  if (code === 'EADDRNOTAVAIL') return isIPv4(address);
  return /^(EMFILE|ENFILE|ENOBUFS|ENOMEM|EAI_MEMORY|UND_ERR_(INVALID_ARG|NOT_SUPPORTED|DESTROYED|CLOSED))$/.test(code);
}

/** What an error says about the receiver, or null if the fault is Teslim's own. */
export function blameReceiver(error: SocketError, url: URL, connected: boolean): Unreachable | null {
  if (error instanceof Unreachable) return error;
  if (error instanceof Refusal) return null;
  // One error for each address of the host, under an empty message.
  if (error instanceof AggregateError) {
    const errors = error.errors as [SocketError, ...SocketError[]];
    return blameReceiver(errors.find(isOwnFault) ?? errors[0], url, connected);
  }
  if (isOwnFault(error)) return null;

  const { code = error.name, message, syscall } = error;
  if (code === 'ECONNREFUSED') return new Unreachable('refused', `${url.host} refused the connection`);
  if (code === 'ETIMEDOUT') return new Unreachable('timeout', `The connection to ${url.host} timed out`);
  if (syscall === 'connect') return new Unreachable('refused', `There is no route to ${url.host} (${code})`);
  if (code === 'UND_ERR_HEADERS_OVERFLOW') return new Unreachable('protocol', 'The response headers exceed 16 KiB');
  // undici's parser lets such a status through, and then trips over it.
  if (code === 'ERR_ASSERTION') return new Unreachable('protocol', 'The answer had a status below 100');
  if (error.name === 'HTTPParserError' || /^bad (response|upgrade)$/.test(message)) {
    return new Unreachable('protocol', `The answer was not valid HTTP/1.1: ${message}`);
  }
  // undici reports any flaw in the headers that follow a Content-Length under this code.
  if (code === 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH') {
    return new Unreachable(
      'protocol',
      'The answer was not valid HTTP/1.1: it has Content-Length beside Transfer-Encoding, or twice, or before a malformed header',
    );
  }
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) {
    return new Unreachable('reset', `${url.host} closed the connection without an answer`);
  }
  // Under TLS 1.3 the client is done with the handshake before the server has judged it.
  if (code.startsWith('ERR_SSL_') || (!connected && url.protocol === 'https:')) {
    const fault = TLS_FAULTS[code] ?? TLS_ALERTS.find(([alert]) => alert.test(code))?.[1];
    return new Unreachable('tls', `${fault ?? `TLS failed: ${error.reason ?? message}`} (${code})`);
  }
  return new Unreachable('protocol', `The request failed: ${message} (${code})`);
}
