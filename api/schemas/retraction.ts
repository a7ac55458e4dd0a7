import { z } from 'zod';
import type { NamedRetraction } from '@/lib/retractions/read';
import { RECEIPT_OUTCOMES, RETRACTION_STATUSES, RUNNING_STAGES, statusOf } from '@/policy/retraction';
import { says } from '@/text/issues';
import { anyCase, identifier, label, pageQuery, timeIn, timeOut } from './common';

const EMPTY = says('filter-is-empty');

export const retractionIn = z
  .object({
    appId: z
      .string()
      .trim()
      .min(1, EMPTY)
      .max(256)
      .optional()
      .describe('An id or a uid. By default, every application.'),
    eventTypes: z.array(identifier).min(1, EMPTY).max(100).optional(),
    tag: label.optional(),
    q: z
      .string()
      .trim()
      .min(1, EMPTY)
      .max(256)
      .optional()
      .describe('Text, in any case, in a payload, an eventId, a tag, a channel or an ordering key. It is not kept.'),
    since: timeIn.optional(),
    until: timeIn.optional(),
    erase: z.boolean().default(false).describe('Also erases their content'),
    dryRun: z.boolean().default(false).describe('Only counts, and lists who has them'),
  })
  .refine(({ since, until }) => !since || !until || since < until, { error: says('not-after-since'), path: ['until'] })
  .meta({ id: 'RetractionIn' });
export type RetractionIn = z.input<typeof retractionIn>;

const alreadyDelivered = z.int().describe('Messages that an endpoint had accepted, counted for each endpoint');
const maybeDelivered = z.int().describe('Likewise, those that it answered with a failure, or left unanswered');

export const retractionOut = z
  .object({
    id: z.string(),
    status: z.enum(RETRACTION_STATUSES),
    stage: z.enum(RUNNING_STAGES).nullable().describe('While it runs. Past `matching`, none of its messages is sent.'),
    progress: z.number().describe('Of that stage, from 0 to 1'),
    matched: z.int().describe('Messages'),
    stopped: z.int().describe('Pending deliveries that it cancelled'),
    alreadyDelivered,
    maybeDelivered,
    appId: z.string().nullable(),
    appName: z.string().nullable(),
    eventTypes: z.array(z.string()).nullable(),
    tag: z.string().nullable(),
    byText: z.boolean().describe('Whether it was given a `q`'),
    since: timeOut.nullable(),
    until: timeOut.nullable(),
    erase: z.boolean(),
    dryRun: z.boolean(),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'RetractionOut' });
export type RetractionOut = z.output<typeof retractionOut>;

export function showRetraction(retraction: NamedRetraction): z.input<typeof retractionOut> {
  const { stage, work, workDone, eventTypes, application } = retraction;
  return {
    ...retraction,
    status: statusOf(stage),
    stage: RUNNING_STAGES.find((running) => running === stage) ?? null,
    progress: stage === 'finished' ? 1 : Math.min(1, workDone / Math.max(work, 1)),
    appName: application?.name ?? null,
    eventTypes: eventTypes.length > 0 ? eventTypes : null,
  };
}

const receiver = {
  appId: z.string(),
  appName: z.string(),
  appUid: z.string().nullable(),
  endpointId: z.string(),
  endpointUrl: z.string(),
};

export const receiptQuery = pageQuery.extend({
  app_id: z.string().trim().optional().describe('An id or a uid'),
  endpoint_id: z.string().trim().optional(),
  outcome: anyCase(z.enum(RECEIPT_OUTCOMES)).optional(),
});

export const receiptOut = z
  .object({
    ...receiver,
    msgId: z.string(),
    eventType: z.string(),
    eventId: z.string().nullable(),
    deliveryId: z.string(),
    outcome: z
      .enum(RECEIPT_OUTCOMES)
      .describe('`failed`: it was read, and answered with a failure. `unanswered`: it may have been read.'),
    result: z.string().nullable().describe('A status code, or why none came'),
    at: timeOut,
  })
  .meta({ id: 'ReceiptOut' });
export type ReceiptOut = z.output<typeof receiptOut>;

export const reachedOut = z
  .object({ ...receiver, contactEmails: z.array(z.string()), alreadyDelivered, maybeDelivered, lastAt: timeOut })
  .meta({ id: 'ReachedEndpointOut' });
export type ReachedOut = z.output<typeof reachedOut>;

export const expungeIn = z
  .object({ ids: z.array(z.string().max(256)).max(1000).default([]).describe('Ids or eventIds') })
  .meta({ id: 'BulkExpungeIn' });

export const expungedOut = z
  .object({ results: z.record(z.string(), z.enum(['expunged', 'not-found'])) })
  .meta({ id: 'BulkExpungeOut' });

/** A retraction, as Svix's background task. */
export const purgeTaskOut = z
  .object({
    id: z.string(),
    task: z.literal('application.purge_content'),
    status: z.enum(RETRACTION_STATUSES),
    data: z.object({ messagesPurged: z.int() }),
    updatedAt: timeOut,
  })
  .meta({ id: 'PurgeTaskOut' });

export function showPurgeTask({ id, stage, matched, updatedAt }: NamedRetraction): z.input<typeof purgeTaskOut> {
  return {
    id,
    task: 'application.purge_content',
    status: statusOf(stage),
    data: { messagesPurged: matched },
    updatedAt,
  };
}
