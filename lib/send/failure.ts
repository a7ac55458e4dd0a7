import { isIPv4 } from 'node:net';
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

const CERTIFICATE_FAULTS: Record<string, string> = {
  CERT_HAS_EXPIRED: 'The certificate has expired',
  CERT_NOT_YET_VALID: 'The certificate is not valid yet',
  ERR_TLS_CERT_ALTNAME_INVALID: 'The certificate is for another name',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'The certificate is self-signed',
  SELF_SIGNED_CERT_IN_CHAIN: 'The certificate comes from an authority that is not trusted',
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: 'The certificate comes from an authority that is not trusted',
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: 'The certificate chain is incomplete or not trusted',
  ERR_SSL_WRONG_VERSION_NUMBER: 'The port does not speak TLS',
};

/** Whether this machine ran out of something, or Teslim asked undici for the impossible. */
export function isOwnFault({ code = '', address = '' }: SocketError): boolean {
  // For an IPv6 address it means that this machine has no IPv6, which no wait will mend.
  if (code === 'EADDRNOTAVAIL') return isIPv4(address);
  return /^(EMFILE|ENFILE|ENOBUFS|ENOMEM|EAI_MEMORY|UND_ERR_(INVALID_ARG|NOT_SUPPORTED|DESTROYED|CLOSED))$/.test(code);
}

/** What an error says about the receiver, or null if the fault is Teslim's own. */
export function blameReceiver(error: SocketError, url: URL, connected: boolean): Unreachable | null {
  if (error instanceof Unreachable) return error;
  // One error for each address of the host, under an empty message.
  if (error instanceof AggregateError) return blameReceiver(error.errors[0] as SocketError, url, connected);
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
  if (connected || /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) {
    return new Unreachable('reset', `${url.host} closed the connection without an answer`);
  }
  const fault = CERTIFICATE_FAULTS[code] ?? `The TLS handshake failed: ${error.reason ?? message}`;
  return new Unreachable('tls', `${fault} (${code})`);
}
