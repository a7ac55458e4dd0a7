import { z } from 'zod';
import { DISABLED_REASONS, HEALTH_STATES } from '@/policy/health';
import { identifier, payloadIn, timeOut } from './common';

const lastErrorOut = z
  .object({
    at: timeOut,
    result: z.string().describe('A status code, or why none came'),
    detail: z.string().nullable(),
    oldUrl: z.boolean().describe('It came from a URL that the endpoint no longer has'),
  })
  .nullable();

export const healthOut = z
  .object({
    state: z.enum(HEALTH_STATES),
    confirmed: z
      .boolean()
      .describe(
        'Its last counted attempt succeeded, at the URL that it has now. A `healthy` one may not have shown that yet.',
      ),
    since: timeOut.nullable().describe('When that state began'),
    consecutiveDead: z.int(),
    concurrency: z
      .int()
      .describe('How many requests at once its receiver has been found to bear, up to `maxConcurrency`'),
    breakerCause: z.enum(['consecutive-dead', 'failure-rate']).nullable(),
    nextProbeAt: timeOut.nullable(),
    disablesAt: timeOut.nullable(),
    disabledReason: z.enum(DISABLED_REASONS).nullable(),
    lastError: lastErrorOut,
    lastSuccessAt: timeOut.nullable(),
  })
  .meta({ id: 'EndpointHealthOut' });
export type HealthOut = z.infer<typeof healthOut>;

export const testIn = z.object({
  eventType: identifier.nullish().describe('By default the first that the endpoint wants'),
  payload: payloadIn.optional().describe('Any JSON value, sent byte for byte. By default the example of the type.'),
});

export const testOut = z.object({
  succeeded: z.boolean(),
  statusCode: z.int().nullable(),
  error: z.string().nullable().describe('Why no status came, such as `timeout`'),
  durationMs: z.number(),
  deliveryId: z.string(),
});
export type TestOut = z.infer<typeof testOut>;

export const exampleIn = z.object({ eventType: identifier, exampleIndex: z.int().min(0).optional() });

export const hastenedOut = z.object({
  count: z.int().describe('How many attempts were brought forward'),
  more: z.literal(true).optional().describe('More than 1,000 were pending, and a job is doing the rest'),
  waitingFor: z
    .enum(['hold', 'pause', 'breaker'])
    .nullable()
    .describe(
      'What they wait for all the same. Behind a breaker, one goes as the probe and the rest follow its success.',
    ),
});
