import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { MAX_BATCH_BYTES, MAX_BATCH_MESSAGES, MAX_PAYLOAD_BYTES } from '@/lib/messages/limits';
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

/** For a body with one `payload`. There is room for a `rawPayload` of the full size, with its quotes escaped. */
export const PAYLOAD_BODY: BodyRules = {
  maxBytes: 3 * MAX_PAYLOAD_BYTES,
  limit: 'a payload may have 1 MiB',
  payloadsAt: ['payload'],
};

export const BATCH_BODY: BodyRules = {
  maxBytes: MAX_BATCH_BYTES,
  limit: 'a batch may have 16 MiB',
  payloadsAt: ['messages', '*', 'payload'],
};

const RETENTION = 'TESLIM_RETENTION holds for every message';

const draft = z.strictObject({
  eventType: identifier,
  payload: payloadIn,
  eventId: identifier.nullish().describe('Publishing one event type and eventId twice makes one message'),
  id: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[0-9a-f]{32}$/, 'must be 32 hexadecimal digits')
    .nullish(),
  channels: z.array(label).max(10).nullish(),
  tags: z.array(label).max(10).nullish(),
});

const jsonOnly = z
  .string()
  .regex(
    /^\s*application\/json\s*(;\s*charset=utf-8\s*)?$/i,
    'is not supported: every payload is sent as application/json',
  );

export const messageIn = draft
  .extend({
    application: applicationIn.nullish().describe("Made first, if the path's application does not exist"),
    transformationsParams: z
      .strictObject({
        rawPayload: z.string().optional().describe('JSON text that takes the place of `payload`'),
        headers: z.strictObject({ 'content-type': jsonOnly.optional() }).nullish(),
      })
      .nullish(),
    deliverAt: unsupported('a message is sent when it is published'),
    // Svix's default, so a client that states it asks for nothing special.
    payloadRetentionPeriod: z.literal(90, `is not supported: ${RETENTION}`).nullish(),
    payloadRetentionHours: unsupported(RETENTION),
  })
  .meta({ id: 'MessageIn' });
export type MessageIn = z.infer<typeof messageIn>;

export const batchIn = z.object({
  messages: z
    .array(draft.extend({ appId: z.string().trim().min(1).max(256) }))
    .min(1, 'must hold a message')
    .max(MAX_BATCH_MESSAGES, `may hold ${MAX_BATCH_MESSAGES} messages`),
});

export const contentQuery = z.object({ with_content: flagIn.default(true) });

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
    payload: payloadOut.describe('As it was published. Null once erased, or with `with_content=false`.'),
    channels: z.array(z.string()).nullable(),
    tags: z.array(z.string()).nullable(),
    timestamp: timeOut,
  })
  .meta({ id: 'MessageOut' });
export type MessageOut = z.infer<typeof messageOut>;

type Stored = Pick<MessageOut, 'id' | 'eventType' | 'eventId'> & {
  payload?: string | null;
  channels: string[];
  tags: string[];
  createdAt: Date;
};

export function showMessage(message: Stored, withContent = true): z.input<typeof messageOut> {
  const { id, eventType, eventId, payload = null, channels, tags, createdAt } = message;
  return {
    id,
    eventType,
    eventId,
    payload: withContent ? payload : null,
    channels: channels.length > 0 ? channels : null,
    tags: tags.length > 0 ? tags : null,
    timestamp: createdAt,
  };
}
