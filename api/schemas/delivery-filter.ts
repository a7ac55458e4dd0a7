import { z } from 'zod';
import { DeliveryKind, DeliveryStatus } from '@/lib/db/generated/enums';
import { CAUSES } from '@/policy/outcome';
import { says } from '@/text/issues';
import { anyCase, listIn, pageQuery, timeIn } from './common';

const RESULT = new RegExp(`^([1-9]\\d\\d|[1-5]xx|${CAUSES.join('|')})$`);

export const resultIn = z
  .string()
  .trim()
  .toLowerCase()
  .regex(RESULT, says('not-result', { causes: CAUSES.join(', ') }));

export const searchText = z.string().trim().max(256);

export const deliveryQuery = pageQuery.extend({
  endpoint_id: z.string().trim().optional(),
  msg_id: z.string().trim().optional(),
  kind: listIn(anyCase(z.enum(DeliveryKind))).optional(),
  status: listIn(anyCase(z.enum(DeliveryStatus))).optional(),
  event_types: listIn(z.string()).optional(),
  status_code: listIn(resultIn).optional().describe("The last attempt's result: 502, 5xx or timeout"),
  after: timeIn.optional().describe('Created at this time or later'),
  before: timeIn.optional().describe('Created before this time'),
  q: searchText.optional().describe('Any id, an eventId, or text from a payload'),
});
