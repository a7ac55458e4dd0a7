import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { RawJson } from '@/client/raw-json';
import { MAX_BATCH_BYTES, MAX_BATCH_MESSAGES, MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { DAY_MS, earliest, HOUR_MS } from '@/policy/time';
import { says } from '@/text/issues';
import { applicationIn } from './application';
import {
  flagIn,
  identifier,
  label,
  listIn,
  pageQuery,
  payloadIn,
  payloadOut,
  timeIn,
  timeOut,
  unsupported,
} from './common';
import { because, errorOut } from './error';

/** For a body with one `payload`. There is room for a `rawPayload` of the full size, with its quotes escaped. */
export const PAYLOAD_BODY: BodyRules = {
  maxBytes: 3 * MAX_PAYLOAD_BYTES,
  tooLarge: 'payload-request-too-large',
  payloadsAt: ['payload'],
};

export const BATCH_BODY: BodyRules = {
  maxBytes: MAX_BATCH_BYTES,
  tooLarge: 'batch-too-large',
  payloadsAt: ['messages', '*', 'payload'],
};

const MAX_KEEP_DAYS = 36_500;
const KEEP = 'after which its content is erased, once nothing is pending. The retention may delete it sooner.';

const draft = z.strictObject({
  eventType: identifier,
  payload: payloadIn,
  eventId: identifier.nullish().describe('Publishing one event type and eventId twice makes one message'),
  id: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[0-9a-f]{32}$/, says('not-message-id'))
    .nullish(),
  channels: z.array(label).max(10).nullish(),
  tags: z.array(label).max(10).nullish(),
  orderingKey: label.nullish().describe('At an `ordered` endpoint, messages with one key arrive in order'),
  payloadRetentionPeriod: z.int().min(1).max(MAX_KEEP_DAYS).nullish().describe(`Days ${KEEP}`),
  payloadRetentionHours: z
    .int()
    .min(1)
    .max(MAX_KEEP_DAYS * 24)
    .nullish()
    .describe(`Hours ${KEEP}`),
});

const jsonOnly = z.string().regex(/^\s*application\/json\s*(;\s*charset=utf-8\s*)?$/i, says('only-json'));

export const messageIn = draft
  .extend({
    application: applicationIn.nullish().describe("Made first, if the path's application does not exist"),
    transformationsParams: z
      .strictObject({
        rawPayload: z.string().optional().describe('JSON text that takes the place of `payload`'),
        headers: z.strictObject({ 'content-type': jsonOnly.optional() }).nullish(),
      })
      .nullish(),
    deliverAt: unsupported('no-deliver-at'),
  })
  .meta({ id: 'MessageIn' });
export type MessageIn = z.infer<typeof messageIn>;

/** Some of Svix's SDKs send the default period beside the hours that were asked for. */
export function keepMsOf({
  payloadRetentionPeriod: days,
  payloadRetentionHours: hours,
}: Pick<MessageIn, 'payloadRetentionPeriod' | 'payloadRetentionHours'>): number | null {
  return earliest(days && days * DAY_MS, hours && hours * HOUR_MS);
}

export const batchRowIn = draft
  .extend({
    appId: z.string().trim().min(1).max(256).describe("The application's id or uid"),
    application: applicationIn.nullish().describe('Made first, if `appId` names no application'),
  })
  .meta({ id: 'BatchMessageIn' });
export type BatchRow = z.infer<typeof batchRowIn>;

function rowsIn<Row extends z.ZodType>(row: Row): z.ZodArray<Row> {
  return z
    .array(row)
    .min(1, says('no-message-given'))
    .max(MAX_BATCH_MESSAGES, says('batch-too-long', { most: MAX_BATCH_MESSAGES }));
}

export const batchIn = z.object({ messages: rowsIn(batchRowIn) });

/** Its rows stay text, so that each can be read, and refused, by itself. */
export const PARTIAL_BATCH = {
  schema: z
    .strictObject({ messages: rowsIn(z.instanceof(RawJson)) })
    .transform(({ messages }) => ({ unread: messages })),
  rules: { ...BATCH_BODY, payloadsAt: ['messages', '*'] },
};

export const contentQuery = z.object({ with_content: flagIn.default(true) });

export const batchQuery = contentQuery.extend({
  partial: flagIn.default(false).describe('Store the good rows, and answer for each bad one with its `error`'),
});

export const messageQuery = pageQuery.extend({
  ...contentQuery.shape,
  channel: label.optional(),
  tag: label.optional(),
  event_types: listIn(identifier).optional(),
  before: timeIn.optional(),
  after: timeIn.optional(),
});

export const messageOut = z
  .object({
    id: z.string(),
    eventType: z.string(),
    eventId: z.string().nullable(),
    payload: payloadOut.describe(
      'As it was published. With `with_content=false` it is `{}`, and once erased `{"expired":true}`; in the feed and a batch, both are null.',
    ),
    erased: z.boolean().describe('Whether its content is gone'),
    retractedAt: timeOut
      .nullable()
      .describe('When the operator took it back. Nothing sends it or feeds it from then on.'),
    channels: z.array(z.string()).nullable(),
    tags: z.array(z.string()).nullable(),
    orderingKey: z.string().nullable(),
    timestamp: timeOut,
  })
  .meta({ id: 'MessageOut' });
export type MessageOut = z.infer<typeof messageOut>;

const refusedRowOut = z.object({ error: errorOut }).meta({ id: 'RefusedRowOut' });

export const batchOut = z.object({ data: z.array(z.union([messageOut, refusedRowOut])) });

type Stored = Pick<MessageOut, 'id' | 'eventType' | 'eventId' | 'orderingKey'> & {
  /** Left out where it was not read. */
  payload?: string | null;
  erased?: boolean;
  retractedAt?: Date | null;
  channels: string[];
  tags: string[];
  createdAt: Date;
};

/** For the routes that Svix does not have. A payload that is not shown is null. */
export function showOwnMessage(message: Stored, withContent = true): z.input<typeof messageOut> {
  const {
    id,
    eventType,
    eventId,
    payload,
    erased = payload === null,
    channels,
    tags,
    orderingKey,
    createdAt,
  } = message;
  return {
    id,
    eventType,
    eventId,
    payload: withContent ? (payload ?? null) : null,
    erased,
    retractedAt: message.retractedAt ?? null,
    channels: channels.length > 0 ? channels : null,
    tags: tags.length > 0 ? tags : null,
    orderingKey,
    timestamp: createdAt,
  };
}

/** For Svix's routes. Most of its SDKs throw on a null payload, so these stand in for one as Svix's do. */
export function showMessage(message: Stored, withContent = true): z.input<typeof messageOut> {
  const shown = showOwnMessage(message, withContent);
  return { ...shown, payload: shown.payload ?? (withContent ? '{"expired":true}' : '{}') };
}

export const unstoredMessageOut = z
  .object({
    id: z.string(),
    appId: z.string(),
    msgId: z.string().describe('What `teslim.publish` returned'),
    eventType: z.string(),
    eventId: z.string().nullable(),
    payload: z.string().describe('Its JSON text'),
    detail: z.string().describe('Why it could not be stored'),
    ...because,
    retrying: z.boolean().describe('Whether it is tried again each minute'),
    failedAt: timeOut,
  })
  .meta({ id: 'UnstoredMessageOut' });
export type UnstoredMessageOut = z.infer<typeof unstoredMessageOut>;
