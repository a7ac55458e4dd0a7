import { z } from 'zod';
import { DeliveryKind, DeliveryOrigin, DeliveryStatus } from '@/lib/base/db/generated/enums';
import { DEAD_REASONS, SKIP_REASONS, WAITING_FOR } from '@/policy/delivery';
import { DOUBTS } from '@/policy/doubt';
import { CAUSES } from '@/policy/outcome';
import { pageOut, timeOut } from './common';
import { hookCallFacts } from './hook';

const status = z.enum(DeliveryStatus);
const headers = z.record(z.string(), z.string());

const deliveryLink = z.object({
  id: z.string(),
  origin: z.enum(DeliveryOrigin),
  status,
  attemptCount: z.int(),
  createdAt: timeOut,
});

export const deliveryOut = z
  .object({
    id: z.string(),
    appId: z.string(),
    msgId: z.string(),
    eventId: z.string().nullable(),
    endpointId: z.string(),
    endpointUrl: z.string().describe("The endpoint's URL today"),
    kind: z.enum(DeliveryKind),
    eventType: z.string(),
    highlights: z.array(z.object({ label: z.string(), value: z.string() })),
    status,
    nextAttemptAt: timeOut.nullable().describe('Null when it is finished, or waits for something other than a time'),
    waitingFor: z.enum(WAITING_FOR).nullable(),
    inFlight: z.boolean().describe('A request of its own is out. False where that is not certain.'),
    deadReason: z.enum(DEAD_REASONS).nullable(),
    skipReason: z.enum(SKIP_REASONS).nullable(),
    capClass: z.string().nullable(),
    capCount: z.int().nullable(),
    attemptCount: z.int(),
    maxAttempts: z.int().describe('Under the policy in force or, once it is finished, the one that it ended under'),
    lastStatusCode: z.int().nullable(),
    lastError: z.enum(CAUSES).nullable().describe('Why the last attempt got no status'),
    origin: z.enum(DeliveryOrigin),
    sourceId: z.string().nullable().describe('The delivery that this one sends again'),
    sentAgainAs: deliveryLink.nullable().describe('The latest delivery of this message here, if that is another'),
    arrived: z.boolean().describe('Whether this or any other delivery of the message has succeeded here'),
    endpointDisabled: z.boolean().describe('Nothing can be sent again until it is activated'),
    hookCall: z.object(hookCallFacts).nullable().describe("What a hook's caller was told, and why"),
    erased: z.boolean().describe("The message's content is gone, so it cannot be sent again"),
    retractedAt: timeOut.nullable().describe('When the operator took the message back. It cannot be sent again.'),
    createdAt: timeOut,
    finishedAt: timeOut.nullable(),
  })
  .meta({ id: 'DeliveryOut' });

export const deliveryPageOut = pageOut(deliveryOut).extend({
  searchedTo: timeOut
    .nullable()
    .describe('Set when the call stopped before the page was full: how far back it looked. `iterator` goes on.'),
});

export const attemptOut = z
  .object({
    id: z.string(),
    number: z.int(),
    at: timeOut,
    durationMs: z.int(),
    succeeded: z.boolean(),
    url: z.string(),
    requestHeaders: headers,
    statusCode: z.int().nullable(),
    error: z
      .enum([...CAUSES, 'unreadable'])
      .nullable()
      .describe("Why no status came, or that a hook's answer could not be read"),
    errorDetail: z.string().nullable(),
    responseHeaders: headers.nullable(),
    responseBody: z.string().nullable().describe('The first 1 KB, up to its last whole character'),
    responseCut: z.boolean(),
    doubt: z.enum(DOUBTS).nullable().describe('Why a success looks like none. It is a hint, and changes no outcome.'),
  })
  .meta({ id: 'AttemptOut' });

export const deliveryDetailOut = deliveryOut
  .extend({
    policy: z.string().describe("The endpoint's policy today"),
    requestBody: z
      .string()
      .nullable()
      .describe(
        'The body of the latest attempt, or of one made now. Null once erased, and for read-only access if a script made it.',
      ),
    attempts: z.array(attemptOut),
    plannedAttempts: z
      .array(z.object({ number: z.int(), at: timeOut }))
      .describe('What follows if every attempt fails at once, before jitter. Empty while no time decides the next.'),
    givesUpAt: timeOut.nullable().describe('When it would then end, or when it ends if no probe succeeds'),
    nextProbeAt: timeOut.nullable().describe('Of the open breaker that it waits behind'),
    related: z.array(deliveryLink).describe('Every delivery of this message to this endpoint, oldest first'),
  })
  .meta({ id: 'DeliveryDetailOut' });

export type DeliveryOut = z.output<typeof deliveryOut>;
export type DeliveryPageOut = z.output<typeof deliveryPageOut>;
export type AttemptOut = z.output<typeof attemptOut>;
export type DeliveryDetailOut = z.output<typeof deliveryDetailOut>;
