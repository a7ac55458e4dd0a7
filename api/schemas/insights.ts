import { z } from 'zod';
import { Environment } from '@/lib/base/db/generated/enums';
import { HEALTH_STATES } from '@/policy/health';
import { pageOut, timeOut } from './common';
import { endpointOut } from './endpoint';
import { healthOut } from './health';

const state = z.enum(HEALTH_STATES);

export const countOut = z
  .object({
    count: z.int(),
    exact: z.boolean().describe('False when counting stopped early: there may be more'),
    estimate: z.int().optional().describe('About how many there are, where counting stopped early'),
  })
  .meta({ id: 'CountOut' });

/** How far a costly read goes. */
export function upTo(byDefault: number, most: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce.number().int().min(1).max(most).default(byDefault);
}

export const totalsOut = z
  .object({
    attempts: z.int(),
    failures: z.int(),
    totalMs: z.number(),
    maxMs: z.int(),
    succeeded: z.int(),
    dead: z.int(),
    skipped: z.int(),
    dropped: z.int(),
    delivered: z.int().describe('Messages that arrived at an endpoint for the first time'),
    firstTry: z.int().describe('Those of them that arrived with the first attempt of their first delivery'),
    missed: z.int().describe('Messages that were dead, skipped or dropped at an endpoint, and have not arrived since'),
  })
  .meta({
    id: 'TotalsOut',
    description:
      'The first four count attempts of every kind. The next four count deliveries of messages, as they end. The last three count a message once at each endpoint.',
  });

export const chartRowOut = totalsOut.extend({
  at: timeOut.describe('The start of a quarter of an hour'),
  result: z.string().describe('A status code, a cause such as timeout, or empty for what ended without a request'),
});

export const chartOut = z.object({ after: timeOut, before: timeOut, bucketMs: z.int(), data: z.array(chartRowOut) });

const waiting = { pending: countOut, oldestPendingAt: timeOut.nullable() };

export const endpointActivityOut = z
  .object({
    endpointId: z.string(),
    url: z.string(),
    description: z.string(),
    ...healthOut.pick({ state: true, confirmed: true, disabledReason: true, lastError: true, lastSuccessAt: true })
      .shape,
    sparkline: z.array(z.object({ attempts: z.int(), failures: z.int() })).describe('24 hours, oldest first'),
    ...waiting,
    missed: countOut.describe('Messages that Recover would send'),
    recoveryId: z.string().nullable().describe('The recovery that is running'),
  })
  .meta({ id: 'EndpointActivityOut' });

export const capUseOut = z.object({
  capClass: z.string(),
  perMinute: z.int(),
  used: z.int().describe('Places taken in the current minute'),
  delayed: z.int().describe('Places taken in later minutes'),
});

export const overviewOut = z
  .object({
    now: timeOut,
    totals: totalsOut.describe('The last 24 hours'),
    ...waiting,
    dropped: countOut.describe('Messages that the cap dropped, and that Recover would send'),
    cap: z.array(capUseOut).describe('Empty under a policy without a cap'),
    endpoints: z.array(endpointActivityOut).describe('Worst first'),
  })
  .meta({ id: 'OverviewOut' });

export const applicationHealthOut = z
  .object({
    id: z.string(),
    uid: z.string().nullable(),
    name: z.string(),
    environment: z.enum(Environment),
    policy: z.string(),
    state: state.nullable().describe("Its worst endpoint's. Null without endpoints."),
    endpoints: z.int(),
    unwell: z.int().describe('Endpoints that are not healthy'),
    unconfirmed: z.int().describe('Healthy endpoints that no success has confirmed yet'),
    ...waiting,
    totals: totalsOut.describe('The last 24 hours'),
  })
  .meta({ id: 'ApplicationHealthOut' });

export const applicationHealthPageOut = pageOut(applicationHealthOut);

const queueOut = z.object({
  appId: z.string(),
  appName: z.string(),
  endpointId: z.string(),
  url: z.string(),
  state,
  ...waiting,
});

export const queuePageOut = pageOut(queueOut.extend({ confirmed: healthOut.shape.confirmed }).meta({ id: 'QueueOut' }));

export const endpointStatusOut = z
  .object({
    endpoint: endpointOut,
    missed: countOut
      .extend({ expired: z.int().describe('Missed messages that the retention has deleted, ever') })
      .describe('Messages that Recover would send'),
    waiting: countOut.describe('Deliveries that wait for a retry, a breaker or a pause'),
    probeAt: timeOut.nullable().describe('When the next probe goes. Null while there is nothing to send as one.'),
    whileOpen: z.enum(['skip', 'hold']).nullable().describe('What an open breaker does to new messages'),
    threshold: z
      .discriminatedUnion('of', [
        z.object({ of: z.literal('consecutive-dead'), count: z.int() }),
        z.object({ of: z.literal('open-too-long'), ms: z.number() }),
        z.object({ of: z.literal('failure-rate'), rate: z.number(), minAttempts: z.int(), ms: z.number() }),
      ])
      .nullable()
      .describe("The policy's limit on what disabled it, or else opened its breaker"),
  })
  .meta({ id: 'EndpointStatusOut' });

export const backlogOut = z
  .object({
    now: timeOut,
    ...waiting,
    unpublished: z.int().describe('Messages from SQL, and notices, that wait for a worker'),
    unstored: z.int().describe('Messages from SQL that could not be stored. `GET /unstored-message` lists them.'),
    endpointsByState: z.record(state, z.int()),
    unconfirmed: z.int().describe('Of the healthy endpoints, those that no success has confirmed yet'),
    unconfirmedExact: z.boolean().describe('False when that is an estimate from a sample'),
    endpoints: z
      .array(queueOut)
      .describe(
        'The 20 with the most pending or, unless `pending` is exact, the most in a sample. `GET /overview/endpoint` lists them all.',
      ),
    workers: z.array(
      z.object({
        id: z.string(),
        host: z.string(),
        startedAt: timeOut,
        seenAt: timeOut,
        lanes: z.int().describe('Endpoints that it is sending to'),
      }),
    ),
  })
  .meta({ id: 'BacklogOut' });

export type CountOut = z.output<typeof countOut>;
export type TotalsOut = z.output<typeof totalsOut>;
export type ChartRowOut = z.output<typeof chartRowOut>;
export type ChartOut = z.output<typeof chartOut>;
export type EndpointActivityOut = z.output<typeof endpointActivityOut>;
export type CapUseOut = z.output<typeof capUseOut>;
export type OverviewOut = z.output<typeof overviewOut>;
export type ApplicationHealthOut = z.output<typeof applicationHealthOut>;
export type BacklogOut = z.output<typeof backlogOut>;
export type EndpointStatusOut = z.output<typeof endpointStatusOut>;
