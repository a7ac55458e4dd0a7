import { z } from 'zod';
import type { RawJson } from '@/client/raw-json';
import { SIGNING_SCHEMES } from '@/lib/engine/send/signing-secret';
import { MAX_CONCURRENCY } from '@/policy/pace';
import { BODY_FORMATS } from '@/policy/schema';
import { says } from '@/text/issues';
import {
  anyCase,
  identifier,
  label,
  metadata,
  payloadIn,
  payloadOut,
  policyName,
  throttleRate,
  timeOut,
} from './common';
import { healthOut } from './health';

export const MAX_ROTATION_OVERLAP_SECONDS = 7 * 24 * 60 * 60;

const format = z.enum(BODY_FORMATS);
const headers = z.record(z.string(), z.string());
const headerChanges = z.record(z.string(), z.string().nullable());

const typePattern = z
  .string()
  .trim()
  .regex(/^[\w.*-]{1,256}$/, says('not-type-pattern'));
const filterTypes = z.array(typePattern).max(500).nullish();

// A typed client may give a plain object too: the body's reader cuts out its text.
export const payloadFilterIn = (payloadIn as z.ZodType<string, RawJson | Record<string, unknown>>)
  .meta({ description: 'A JSON object that a payload must match, such as `{"total":{"$gte":100}}`. Null is none.' })
  .nullish();

const signing = z.enum(SIGNING_SCHEMES);
const algorithm = z.enum(['sha256', 'sha512', 'sha1']);

const extraSignatureOut = z.object({
  header: z.string(),
  signed: z.string().max(1024).describe('What is signed, such as `{timestamp}.{body}`'),
  value: z.string().max(1024).describe('The value of the header, such as `t={timestamp},v1={signature}`'),
  encoding: z.enum(['hex', 'base64']),
  algorithm: algorithm.default('sha256'),
  headers: headers.default({}).describe('Further headers, each a template such as `{type}` or `{id}`'),
});

const extraSignatureIn = z.strictObject({
  ...extraSignatureOut.shape,
  encoding: anyCase(extraSignatureOut.shape.encoding),
  algorithm: anyCase(algorithm).optional(),
  secret: z.string().max(1024).optional().describe('Never returned. Leave it out to keep the one that is set.'),
});

export const endpointIn = z
  .strictObject({
    url: z.string(),
    uid: identifier.optional(),
    description: z.string().trim().max(1024).optional(),
    filterTypes: filterTypes.describe('None means all'),
    eventTypes: filterTypes.describe('The name that version 2 of the Svix SDKs has for filterTypes'),
    channels: z.array(label).max(10).nullish(),
    payloadFilter: payloadFilterIn,
    disabled: z.boolean().optional(),
    metadata: metadata.optional(),
    throttleRate,
    rateLimit: throttleRate.describe('The older name of throttleRate'),
    version: z.literal(1, says('no-versions')).nullish(),
    policy: policyName.optional().describe('Only for operators'),
    format: anyCase(format).optional(),
    paused: z.boolean().optional(),
    ordered: z.boolean().optional(),
    maxConcurrency: z.int().min(1).max(MAX_CONCURRENCY).optional(),
    forwardTrace: z
      .boolean()
      .optional()
      .describe('Only for operators. With traces on, requests carry a `traceparent`.'),
    extraSignature: extraSignatureIn.optional(),
    secret: z.string().optional().describe('A new one replaces the secret at once, with no overlap'),
    signing: anyCase(signing).optional().describe('By default that of `secret`, or `hmac`. A rotation changes it.'),
    headers: headers.optional().describe('All of its custom headers'),
  })
  .meta({ id: 'EndpointIn' });
export type EndpointIn = z.input<typeof endpointIn>;

export const endpointPatch = endpointIn
  .partial()
  .extend({
    uid: identifier.nullish(),
    policy: policyName.nullish().describe("Only for operators. Null follows the application's."),
    extraSignature: extraSignatureIn.nullish(),
    headers: headerChanges.optional().describe('Sets these custom headers and keeps the others. Null removes one.'),
  })
  .meta({ id: 'EndpointPatch' });
export type EndpointPatch = z.input<typeof endpointPatch>;

export const endpointOut = z
  .object({
    id: z.string(),
    uid: z.string().nullable(),
    url: z.string().describe('With any credentials masked. Read-only access sees only its origin.'),
    description: z.string(),
    filterTypes: z.array(z.string()).nullable(),
    eventTypes: z.array(z.string()).nullable(),
    channels: z.array(z.string()).nullable(),
    payloadFilter: payloadOut,
    payloadFilterText: z.string().nullable().describe('The same as text, for a client that would round its numbers'),
    scripted: z.boolean().describe('Whether a script shapes its requests'),
    disabled: z.boolean(),
    metadata: z.record(z.string(), z.string()),
    throttleRate: z.int().nullable(),
    rateLimit: z.int().nullable(),
    version: z.literal(1),
    policy: z.string().nullable(),
    format,
    paused: z.boolean(),
    ordered: z.boolean(),
    maxConcurrency: z.int(),
    signing,
    extraSignature: extraSignatureOut.nullable(),
    forwardTrace: z.boolean(),
    health: healthOut,
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'EndpointOut' });
export type EndpointOut = z.infer<typeof endpointOut>;

export const secretOut = z.object({
  key: z.string().describe('The shared `whsec_…` or, with Ed25519, the public `whpk_…`'),
  overlapUntil: timeOut.nullable().describe('Until when an earlier secret signs too'),
});
export type SecretOut = z.infer<typeof secretOut>;

export const secretRotateIn = z.object({
  key: z.string().nullish(),
  signing: anyCase(signing).optional().describe("By default that of `key`, or else the endpoint's"),
  gracePeriodSeconds: z.int().min(0).max(MAX_ROTATION_OVERLAP_SECONDS).nullish().describe('By default 24 hours'),
});
export type SecretRotateIn = z.input<typeof secretRotateIn>;

export const headersOut = z.object({
  headers,
  sensitive: z.array(z.string()).describe('The names of the headers whose values are withheld'),
});
export type HeadersOut = z.infer<typeof headersOut>;

export const headersIn = z.object({ headers });

export const headersPatch = z.object({
  headers: headerChanges.default({}).describe('Null removes a header'),
  deleteHeaders: z.array(z.string()).default([]),
});

export const historyEntryOut = z.object({
  id: z.string(),
  at: timeOut,
  actor: z.string().nullable().describe('Null is the policy'),
  action: z
    .string()
    .describe(
      'created, edited, secret-rotated, headers-changed, opened, closed, disabled, activated, paused or resumed',
    ),
  detail: z.record(z.string(), z.unknown()).describe('For `edited`: `{changes: {field: {from, to}}}`'),
});
export type HistoryEntryOut = z.infer<typeof historyEntryOut>;
