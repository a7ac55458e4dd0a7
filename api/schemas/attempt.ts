import { z } from 'zod';
import { SVIX_STATUSES } from '@/lib/attempts/svix-status';
import { flagIn, pageOut, timeOut } from './common';
import { endpointOut } from './endpoint';
import { messageOut, messageQuery } from './message';

const statusFields = { status: z.int().min(0).max(4), statusText: z.enum(SVIX_STATUSES) };

export const expandedQuery = z.object({
  expanded_statuses: flagIn.default(true).describe('False shows `sending` as `pending` and `canceled` as `fail`'),
});

export const attemptedMessageQuery = messageQuery.extend({
  ...expandedQuery.shape,
  status: z.enum(['0', '1', '2', '3', '4']).transform(Number).optional(),
});

export const attemptQuery = attemptedMessageQuery.extend({
  status_code_class: z.enum(['0', '100', '200', '300', '400', '500']).transform(Number).optional(),
  with_msg: flagIn.default(false),
});

export const messageAttemptOut = z
  .object({
    id: z.string(),
    msgId: z.string(),
    endpointId: z.string(),
    deliveryId: z.string(),
    url: z.string(),
    response: z.string().describe('The first 1 KB, or why no response came'),
    responseStatusCode: z.int().describe('0 without a response'),
    responseDurationMs: z.int(),
    ...statusFields,
    triggerType: z.int().describe('0 scheduled, 1 manual'),
    timestamp: timeOut,
    msg: messageOut.optional(),
  })
  .meta({ id: 'MessageAttemptOut' });

export const messageAttemptPageOut = pageOut(messageAttemptOut);

const standing = { ...statusFields, nextAttempt: timeOut.nullable() };

export const endpointMessageOut = messageOut.extend(standing).meta({ id: 'EndpointMessageOut' });

export const messageEndpointOut = endpointOut.extend(standing).meta({ id: 'MessageEndpointOut' });

export const statsOut = z
  .object({
    success: z.int(),
    fail: z.int(),
    pending: z.int(),
    sending: z.int(),
    canceled: z.int(),
    estimated: z.literal(true).optional().describe('The last three are estimates: there were too many to count'),
  })
  .meta({ id: 'EndpointStatsOut' });

export const attemptStatsOut = z
  .object({ success: z.int(), fail: z.int(), canceled: z.int() })
  .meta({ id: 'EndpointAttemptStatsOut' });

export const requestQuery = z.object({
  repeatable: flagIn
    .default(false)
    .describe("The same body, with the endpoint's URL and headers of today and a valid signature. Needs write access."),
});

export const requestOut = z
  .object({
    method: z.enum(['POST', 'PUT']),
    url: z.string(),
    headers: z.record(z.string(), z.string()),
    body: z.string().nullable().describe('Null once the message is erased'),
    script: z
      .enum(['shown', 'withheld', 'unsent'])
      .optional()
      .describe(
        'A script changed it, which only write access is shown; or it failed or cancelled, and nothing was sent',
      ),
  })
  .meta({ id: 'AttemptRequestOut' });

export type RequestOut = z.output<typeof requestOut>;
