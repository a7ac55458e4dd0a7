import { z } from 'zod';
import { says } from '@/text/issues';
import { anyCase, listIn, timeIn, timeOut } from './common';
import { resultIn, searchText } from './delivery-filter';
import { countOut } from './insights';

const missedStatus = anyCase(z.enum(['dead', 'skipped', 'dropped']));

export const recoverIn = z
  .object({
    since: timeIn.optional().describe('By default, as far back as deliveries are kept'),
    until: timeIn.nullish(),
    statuses: z.array(missedStatus).optional(),
    eventTypes: z.array(z.string().trim().max(256)).max(100).optional(),
    statusCodes: z.array(resultIn).max(100).optional(),
    q: searchText.optional().describe('Text from a payload'),
  })
  .refine(({ since, until }) => !since || !until || since < until, {
    error: says('not-after-since'),
    path: ['until'],
  })
  .meta({ id: 'RecoverIn' });

/** The same filter, under the names that the delivery list gives it. */
export const missedQuery = z.object({
  after: timeIn.optional(),
  before: timeIn.optional(),
  status: listIn(missedStatus).optional(),
  event_types: listIn(z.string()).optional(),
  status_code: listIn(resultIn).optional(),
  q: searchText.optional(),
});

export const missedOut = z
  .object({
    missed: countOut
      .extend({
        expired: z.int().describe('Missed messages that the retention has deleted, ever, whatever the filter'),
      })
      .describe('Messages that Recover would send'),
    waiting: countOut.describe('Deliveries that Retry now would bring forward, whatever the filter'),
  })
  .meta({ id: 'MissedOut' });

export const recoveryOut = z
  .object({
    id: z.string(),
    task: z.literal('endpoint.recover'),
    status: z.enum(['running', 'finished']).describe('It runs until each of its deliveries has been tried'),
    data: z.object({
      endpointId: z.string(),
      cancelled: z.boolean(),
      total: z.int().describe('Exact once all are queued'),
      queued: z.int().describe('Deliveries made so far: the sum of the next four'),
      waiting: z.int().describe('Not yet tried'),
      retrying: z.int(),
      succeeded: z.int(),
      failed: z.int().describe('Dead, skipped or cancelled'),
    }),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'RecoveryOut' });

export type MissedOut = z.output<typeof missedOut>;
export type RecoveryOut = z.output<typeof recoveryOut>;
