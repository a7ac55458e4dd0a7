import { z } from 'zod';
import { TASKS } from '@/lib/recoveries/kinds';
import { says } from '@/text/issues';
import { timeIn, timeOut } from './common';
import { type FilterQuery, resultIn, searchText, statusIn } from './delivery-filter';
import { countOut } from './insights';

const results = z.array(resultIn).max(100).optional();

const inOrder = (start?: Date, end?: Date | null): boolean => !start || !end || start < end;

/** The list's filter, under the names that Svix's SDKs began. */
export const recoverIn = z
  .object({
    since: timeIn.optional().describe('By default, as far back as deliveries are kept'),
    until: timeIn.nullish(),
    msgId: z.string().trim().optional(),
    statuses: z.array(statusIn).optional(),
    eventTypes: z.array(z.string().trim().max(256)).max(100).optional(),
    statusCodes: results,
    attemptCodes: results,
    attemptSince: timeIn.optional(),
    attemptUntil: timeIn.optional(),
    q: searchText.optional().describe('Any id, or text from an eventId or a payload'),
    responseQ: searchText.optional().describe('Text in any response'),
  })
  .refine((body) => inOrder(body.since, body.until), { error: says('not-after-since'), path: ['until'] })
  .refine((body) => inOrder(body.attemptSince, body.attemptUntil), {
    error: says('not-after-since'),
    path: ['attemptUntil'],
  })
  .meta({ id: 'RecoverIn' });

export function asFilterQuery(body: z.output<typeof recoverIn>): FilterQuery {
  return {
    after: body.since,
    before: body.until ?? undefined,
    msg_id: body.msgId,
    status: body.statuses,
    event_types: body.eventTypes,
    status_code: body.statusCodes,
    attempt_code: body.attemptCodes,
    attempt_after: body.attemptSince,
    attempt_before: body.attemptUntil,
    q: body.q,
    response_q: body.responseQ,
  };
}

export const missedOut = z
  .object({
    missed: countOut
      .extend({
        expired: z.int().describe('Missed messages that the retention has deleted, ever, whatever the filter'),
      })
      .describe('Messages that Recover would send'),
    unwanted: countOut.describe(
      'Missed messages that it would leave out, because the endpoint no longer listens to them',
    ),
    waiting: countOut.describe('Deliveries that Retry now would bring forward, whatever the filter'),
    until: timeOut.describe("As Recover's `until`, this leaves out what is published after the count"),
  })
  .meta({ id: 'MissedOut' });

export const recoveryOut = z
  .object({
    id: z.string(),
    task: z.enum(Object.values(TASKS)),
    status: z.enum(['running', 'finished']).describe('It runs until each of its deliveries has been tried'),
    data: z.object({
      endpointId: z.string(),
      cancelled: z.boolean(),
      total: z.int().describe('Exact once all are queued'),
      messagesSent: z.int().describe('Those that have had a request'),
      queued: z.int().describe('Deliveries made so far: the sum of the next four'),
      waiting: z.int().describe('Not yet tried'),
      retrying: z.int(),
      succeeded: z.int(),
      failed: z.int().describe('Dead, skipped or cancelled'),
      untried: z.int().describe('Those of the failed that ended without a request'),
    }),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'RecoveryOut' });

export type MissedOut = z.output<typeof missedOut>;
export type RecoveryOut = z.output<typeof recoveryOut>;
