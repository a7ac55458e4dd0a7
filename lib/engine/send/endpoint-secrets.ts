import type { Instant } from '@/policy/time';
import type { OAuthClient, TlsCredentials } from './credentials';
import type { Transformation } from './scripts/run-script';

/** An HMAC header in the design that a platform's receivers already check. */
export type ExtraSignature = {
  header: string;
  secret: string;
  /** What is signed, such as `{timestamp}.{body}`. */
  signed: string;
  /** The header's value, such as `t={timestamp},v1={signature}`. */
  value: string;
  encoding: 'hex' | 'base64';
  /** Absent is `sha256`. */
  algorithm?: 'sha256' | 'sha512' | 'sha1';
  /** Further headers, each with a template as `value` has. */
  headers?: Record<string, string>;
};

/** What an endpoint's `sealed` column holds. */
export type EndpointSecrets = {
  /** With its credentials, if it has any. */
  url: string;
  secret: string;
  /** Rotated secrets, which sign too until their overlap ends. */
  retiring: { secret: string; until: Instant }[];
  transformation?: Transformation;
  headers: Record<string, string>;
  tls?: TlsCredentials;
  oauth?: OAuthClient;
  /** No secret, but here every sender has it without reading another column. */
  forwardTrace?: boolean;
  extraSignature: ExtraSignature | null;
};
