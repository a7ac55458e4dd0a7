import { z } from 'zod';
import { says } from '@/text/issues';
import { CAUSES, DELIVERY_CONTROLS } from '../outcome';
import { PRIORITIES } from '../priority';
import { duration, patterns, toMs, unquoted } from '../schema';
import { DAY_MS } from '../time';

export const COMMAND_MESSAGE_LIMIT = 1_000_000;
export const PORTAL_MESSAGE_LIMIT = 50_000;

const MAX_ROWS = 1000;
const LONGEST_DAYS = 3650;

const span = duration('0s', `${LONGEST_DAYS}d`).transform(toMs);
const TOO_MANY_ROWS = says('too-many-rows', { most: MAX_ROWS });
const WHOLE = says('not-count');
const STATUS = says('not-answer-status');

export const trafficType = z
  .string()
  .trim()
  .regex(/^[\w.-]{1,256}$/, says('not-traffic-type'));

const trafficRow = z
  .strictObject({
    type: trafficType,
    count: z.int(unquoted(WHOLE)).min(1, WHOLE),
    priority: z.string().trim().toLowerCase().pipe(z.enum(PRIORITIES)).optional(),
    orderingKey: z.string().trim().optional(),
    every: span.default(0),
    from: span.default(0),
  })
  .refine(
    ({ from, every, count }) => from + every * (count - 1) <= LONGEST_DAYS * DAY_MS,
    says('traffic-too-long', { most: `${LONGEST_DAYS}d` }),
  );

const receiverRow = z
  .strictObject({
    from: span.default(0),
    types: patterns.min(1).optional(),
    status: z.int(unquoted(STATUS)).min(200, STATUS).max(599, STATUS).optional(),
    error: z.string().trim().toLowerCase().pipe(z.enum(CAUSES)).optional(),
    retryAfter: span.optional(),
    webhookDelivery: z.string().trim().toLowerCase().pipe(z.enum(DELIVERY_CONTROLS)).optional(),
    /** The row answers only this share of requests, picked at random. */
    share: z.number(unquoted()).gt(0).max(1).optional(),
    /** The row answers only the requests beyond this many in a second. */
    above: z.int(unquoted(WHOLE)).min(1, WHOLE).optional(),
  })
  .refine(({ status, error }) => (status === undefined) !== (error === undefined), says('status-or-error'))
  .refine(({ retryAfter, error }) => retryAfter === undefined || !error, {
    path: ['retryAfter'],
    error: says('needs-status'),
  })
  .refine(({ webhookDelivery, error }) => !webhookDelivery || !error, {
    path: ['webhookDelivery'],
    error: says('needs-status'),
  });

const scenario = z.strictObject({
  traffic: z.array(trafficRow).min(1, says('no-rows')).max(MAX_ROWS, TOO_MANY_ROWS),
  receiver: z.array(receiverRow).max(MAX_ROWS, TOO_MANY_ROWS).default([]),
  ordered: z.boolean().optional(),
  until: span.optional(),
  /** Turns jitter on. */
  seed: z
    .int(unquoted())
    .min(0)
    .max(2 ** 32 - 1)
    .optional(),
});

/** A scenario as people write it, without its policy. */
export type ScenarioDocument = z.input<typeof scenario>;

/** A checked scenario, with its times in milliseconds. */
export type Scenario = z.output<typeof scenario>;

export function scenarioOfAtMost(messageLimit: number): z.ZodType<Scenario, ScenarioDocument> {
  return scenario.superRefine(({ traffic, until = Infinity }, ctx) => {
    const refuse = (field: string, message: string): void => ctx.addIssue({ code: 'custom', path: [field], message });
    const messages = traffic.reduce((sum, row) => sum + row.count, 0);
    if (messages > messageLimit) {
      refuse('traffic', says('scenario-too-large', { messages, most: messageLimit }));
    } else if (messages > 0 && traffic.every((row) => row.from > until)) {
      refuse('until', says('until-before-traffic'));
    }
  });
}
