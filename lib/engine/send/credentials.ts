import type { Instant } from '@/policy/time';

/** What a TLS connection presents and trusts, in PEM as Teslim has written it. */
export type TlsCredentials = {
  /** The same for the same credentials. No socket or session serves two ids. */
  id: string;
  /** `chain` starts with the key's own certificate. `expiresAt` is that one's. */
  client: { chain: string[]; privateKey: string; expiresAt: Instant } | null;
  /** Trusted in place of the public authorities, unless it is empty. */
  ca: string[];
};

/** OAuth 2.0's client credentials (RFC 6749, 4.4). */
export type OAuthClient = {
  /** New with each change, so that no process goes on with the old token. */
  id: string;
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  scopes: string[];
  audience: string | null;
  clientAuth: 'basic' | 'post';
};
