import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { FILTER_PARTS } from '@/policy/filter';
import { MAX_SCRIPT_LENGTH, MAX_VARIABLE_LENGTH, MAX_VARIABLES, SCRIPT_FAULTS } from '@/policy/script';
import { says } from '@/text/issues';
import { flagIn, identifier, payloadIn, timeOut } from './common';
import { payloadFilterIn } from './endpoint';
import { PAYLOAD_BODY } from './message';

const code = z.string().max(MAX_SCRIPT_LENGTH).nullish();

const variables = z
  .record(z.string().min(1).max(128), z.string().max(MAX_VARIABLE_LENGTH))
  .refine((given) => Object.keys(given).length <= MAX_VARIABLES, says('limit-variables', { count: MAX_VARIABLES }))
  .nullish()
  .describe('All of them, which the script reads as `webhook.env`. A value of `***` keeps the one that is set.');

export const transformationPatch = z
  .object({
    code: code.describe('JavaScript that declares `handler(webhook)`. Null removes it.'),
    enabled: z.boolean().optional(),
    variables,
  })
  .meta({ id: 'EndpointTransformationPatch' });

export const transformationQuery = z.object({
  with_variables: flagIn.default(true).describe('Without, each value is `***`'),
});

export const transformationOut = z
  .object({
    code: z.string().nullable(),
    enabled: z.boolean(),
    variables: z.record(z.string(), z.string()),
    updatedAt: timeOut.nullable(),
    editable: z.boolean().describe('False for a portal link whose capabilities lack ManageTransformations'),
  })
  .meta({ id: 'EndpointTransformationOut' });
export type TransformationOut = z.output<typeof transformationOut>;

export const PREVIEW_BODY: BodyRules = { ...PAYLOAD_BODY, payloadsAt: [['payload', 'payloadFilter']] };

export const previewIn = z
  .object({
    msgId: z.string().optional().describe('A message of this application, by id or eventId'),
    eventType: identifier.optional().describe('With `payload`, in place of `msgId`'),
    payload: payloadIn.optional(),
    payloadFilter: payloadFilterIn.describe("In place of the endpoint's. Null is none."),
    code: code.describe("In place of the endpoint's script. Null is none."),
    variables,
  })
  .meta({ id: 'PreviewIn' });

export const previewOut = z
  .object({
    matches: z.boolean().describe('Whether the endpoint would be owed the message'),
    filteredBy: z.enum(FILTER_PARTS).nullable(),
    request: z
      .object({
        method: z.enum(['POST', 'PUT']),
        url: z.string(),
        headers: z.record(z.string(), z.string()),
        body: z.string(),
      })
      .nullable()
      .describe("With the endpoint's credentials masked. Null if the script fails or cancels."),
    cancelled: z.boolean(),
    error: z.string().nullable().describe("The script's, as its attempt would show it"),
    scriptFault: z
      .object({ fault: z.enum(SCRIPT_FAULTS), message: z.string(), line: z.int().nullable() })
      .nullable()
      .describe('The same, in parts'),
  })
  .meta({ id: 'PreviewOut' });
export type PreviewOut = z.output<typeof previewOut>;
