import { z } from 'zod';
import { DeliveryKind, DeliveryStatus } from '@/lib/base/db/generated/enums';
import { RESULT_PATTERN } from '@/policy/filter';
import { CAUSES } from '@/policy/outcome';
import { says } from '@/text/issues';
import { anyCase, flagIn, listIn, pageQuery, timeIn } from './common';
import { deliveryOut, deliveryPageOut } from './delivery';

export const resultIn = z
  .string()
  .trim()
  .toLowerCase()
  .regex(RESULT_PATTERN, says('not-result', { causes: CAUSES.join(', ') }));

export const statusIn = anyCase(z.enum(DeliveryStatus));

export const searchText = z.string().trim().max(256);

/** The one filter of the list, of the count of what was missed, and of Recover. */
export const filterQuery = z.object({
  msg_id: z.string().trim().optional(),
  kind: listIn(anyCase(z.enum(DeliveryKind))).optional(),
  status: listIn(statusIn).optional(),
  event_types: listIn(z.string()).optional(),
  status_code: listIn(resultIn).optional().describe("The last attempt's result: 502, 5xx or timeout"),
  after: timeIn.optional().describe('Created at this time or later'),
  before: timeIn.optional().describe('Created before this time'),
  attempt_code: listIn(resultIn).optional().describe("Any attempt's result"),
  attempt_after: timeIn.optional().describe('That attempt was made at this time or later'),
  attempt_before: timeIn.optional().describe('That attempt was made before this time'),
  q: searchText.optional().describe('Any id, or text from an eventId or a payload'),
  response_q: searchText.optional().describe('Text in the stored first 1 KB of any of its responses'),
});

export const deliveryQuery = pageQuery.extend({
  endpoint_id: z.string().trim().optional(),
  ...filterQuery.shape,
  missed: flagIn.optional().describe('Only the failed deliveries of messages that Recover would send'),
});

export const namedMessages = z.array(z.object({ id: z.string(), eventType: z.string() }));

export const deliveryListOut = deliveryPageOut.extend({
  messages: namedMessages.describe('Those whose id or eventId is `q`, whether or not they have a delivery'),
});

export const allDeliveriesOut = deliveryPageOut.extend({
  data: z.array(deliveryOut.extend({ appName: z.string() })),
  inGroups: z
    .boolean()
    .describe(
      'The endpoints are too many for one order. Applications come in groups, each with its newest deliveries first.',
    ),
});

export type FilterQuery = z.output<typeof filterQuery>;
