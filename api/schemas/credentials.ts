import { z } from 'zod';
import { PROXY_FAULTS } from '@/policy/proxy-answer';
import { says } from '@/text/issues';
import { anyCase, timeOut } from './common';

const MAX_PEM_LENGTH = 65_536;

/** A form or a template leaves an unused field empty. */
const pem = (description: string): z.ZodOptional<z.ZodType<string | null, string | null>> =>
  z
    .string()
    .max(MAX_PEM_LENGTH)
    .nullable()
    .describe(description)
    .transform((text) => text?.trim() || null)
    .optional();

export const tlsIn = z
  .object({
    certificate: pem('A client certificate and its intermediates, in PEM'),
    privateKey: pem('Its key in PEM, with no passphrase'),
    ca: pem('Authorities in PEM, which the endpoint’s server is trusted by in place of the public ones'),
  })
  .meta({ id: 'EndpointTlsIn' });

const certificateOut = z
  .object({
    subject: z.string(),
    issuer: z.string(),
    startsAt: timeOut,
    expiresAt: timeOut,
    fingerprint: z.string().describe('SHA-256'),
  })
  .meta({ id: 'CertificateOut' });
export type CertificateOut = z.output<typeof certificateOut>;

export const tlsOut = z
  .object({
    certificate: certificateOut.nullable(),
    chain: z.array(certificateOut).describe('What is presented after the certificate'),
    ca: z.array(certificateOut),
  })
  .meta({ id: 'EndpointTlsOut' });
export type TlsOut = z.output<typeof tlsOut>;

const clientAuth = z.enum(['basic', 'post']);

const scopesIn = z
  .union([z.array(z.string().max(500)).max(50), z.string().max(4000)], says('not-oauth-scopes'))
  .describe('A list, or one text with spaces between them')
  .transform((given) => [...new Set([given].flat().flatMap((text) => text.split(/\s+/).filter(Boolean)))]);

export const oauthIn = z
  .object({
    tokenUrl: z.string(),
    clientId: z.string().trim().min(1).max(1000),
    clientSecret: z
      .string()
      .trim()
      .min(1)
      .max(4000)
      .optional()
      .describe('Required, except to keep the stored one for the same `tokenUrl`'),
    scopes: scopesIn.optional(),
    audience: z.string().trim().max(1000).optional(),
    clientAuth: anyCase(clientAuth).optional().describe('`basic` by default'),
  })
  .meta({ id: 'EndpointOAuthIn' });

export const oauthOut = z
  .object({
    tokenUrl: z.string().nullable().describe('Null if the endpoint has no OAuth client'),
    clientId: z.string().nullable(),
    scopes: z.array(z.string()),
    audience: z.string().nullable(),
    clientAuth: clientAuth.nullable(),
  })
  .meta({ id: 'EndpointOAuthOut' });
export type OAuthOut = z.output<typeof oauthOut>;

export const sourceIpsOut = z
  .object({ sourceIps: z.array(z.string()).describe('Addresses and CIDR ranges. Empty if the operator names none.') })
  .meta({ id: 'SourceIpsOut' });

export const proxyOut = z
  .object({
    fault: z
      .object({ reason: z.enum(PROXY_FAULTS), code: z.string(), since: timeOut })
      .nullable()
      .describe('Null while the proxy works, and without one'),
  })
  .meta({ id: 'ProxyOut' });

export const proxyWaitOut = z.object({ failingSince: timeOut.nullable() }).meta({ id: 'ProxyWaitOut' });
