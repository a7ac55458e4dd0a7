import { z } from 'zod';
import { says } from '@/text/issues';
import { DAY_MS, type Instant, parseDuration } from './time';

export const BODY_FORMATS = ['envelope', 'payload', 'svix'] as const;
export const MAX_ATTEMPTS = 1000;

export function toMs(text: string): number {
  return parseDuration(text) ?? NaN;
}

export function duration(least: string, most: string): z.ZodString {
  return z
    .string(says('not-duration'))
    .trim()
    .toLowerCase()
    .refine((text) => parseDuration(text) !== null, { error: says('not-duration'), abort: true })
    .refine(
      (text) => toMs(text) >= toMs(least) && toMs(text) <= toMs(most),
      says('duration-out-of-range', { least, most }),
    );
}

/** For a number's schema: tells whoever wrote "3" for 3 what is wrong. Any other mistake has the reason `otherwise`. */
export function unquoted(otherwise?: string): { error: (issue: { input?: unknown }) => string | undefined } {
  const quoted = (input: unknown): boolean => typeof input === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(input);
  return { error: ({ input }) => (quoted(input) ? says('number-in-quotes') : otherwise) };
}

function tidy(word: unknown): unknown {
  return typeof word === 'string' ? word.trim().toLowerCase() : word;
}

const wait = duration('1ms', '30d');
const count = z.int(unquoted()).min(1).max(1_000_000);
const STATUS_FORM = says('not-status-or-class');
const statuses = z
  .array(
    z
      .string(STATUS_FORM)
      .trim()
      .toLowerCase()
      .regex(/^[2-5](\d\d|xx)$/, STATUS_FORM),
  )
  .max(100);
export const patterns = z
  .array(
    z
      .string()
      .trim()
      .regex(/^[\w.*-]{1,256}$/, says('not-type-pattern')),
  )
  .max(100);

const retry = z
  .strictObject({
    attempts: z.int(unquoted()).min(1).max(MAX_ATTEMPTS).optional(),
    first: wait.optional(),
    factor: z.number(unquoted()).min(1).max(100).optional(),
    max: wait.optional(),
    waits: z
      .array(wait)
      .max(MAX_ATTEMPTS - 1)
      .optional(),
    ceiling: duration('1ms', '365d').optional(),
    jitter: z.number(unquoted()).min(0).max(1).optional(),
    retryAfter: z.boolean().optional(),
  })
  .superRefine((value, ctx) => {
    const refuse = (field: string, message: string): void => ctx.addIssue({ code: 'custom', path: [field], message });
    if (value.waits) {
      const formula = (['attempts', 'first', 'factor', 'max'] as const).find((field) => value[field] !== undefined);
      if (formula) refuse(formula, says('beside-waits'));
    } else if (value.attempts === undefined) {
      refuse('attempts', says('attempts-needed'));
    } else if (value.attempts > 1 && value.first === undefined) {
      refuse('first', says('first-wait-needed'));
    } else if (value.first && value.max && toMs(value.max) < toMs(value.first)) {
      refuse('max', says('max-below-first'));
    } else if (waitsOf(value).some((waitMs) => waitMs > 30 * DAY_MS)) {
      refuse('max', says('max-wait-needed', { most: '30d' }));
    }
  });

const breaker = z
  .strictObject({
    consecutiveDead: count.optional(),
    window: duration('1s', '1d').optional(),
    minAttempts: count.optional(),
    failureRate: z.number(unquoted()).gt(0).max(1).optional(),
    cooldown: wait,
    maxCooldown: wait.optional(),
    whileOpen: z.preprocess(tidy, z.enum(['skip', 'hold'])),
  })
  .superRefine((value, ctx) => {
    const refuse = (field: string, message: string): void => ctx.addIssue({ code: 'custom', path: [field], message });
    const missing = (['window', 'minAttempts', 'failureRate'] as const).filter((field) => value[field] === undefined);
    if (missing.length === 3 && value.consecutiveDead === undefined) {
      refuse('consecutiveDead', says('breaker-never-opens'));
    } else if (missing[0] && missing.length < 3) {
      refuse(missing[0], says('window-incomplete'));
    }
    if (value.maxCooldown && toMs(value.maxCooldown) < toMs(value.cooldown)) {
      refuse('maxCooldown', says('max-below-cooldown'));
    }
  });

const disable = z.strictObject({
  openFor: duration('1ms', '365d').optional(),
  onTime: z.boolean().optional(),
  consecutiveDead: count.optional(),
  onGone: z.boolean().optional(),
  testReactivates: z.boolean().optional(),
});

const capClass = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^[a-zA-Z0-9][\w.-]{0,63}$/, says('not-class-name')),
  types: patterns.min(1),
  perMinute: count,
});

const cap = z.strictObject({
  maxDelay: duration('0s', '1d'),
  classes: z
    .array(capClass)
    .min(1)
    .max(20)
    .refine((classes) => new Set(classes.map(({ name }) => name)).size === classes.length, says('class-names-repeat')),
});

/** A policy as people write it, and as the API takes and returns it. */
export const policyDocument = z
  .strictObject({
    timeout: duration('1ms', '2m'),
    success: statuses.min(1),
    permanent: statuses.optional(),
    deliveryControl: z.boolean().optional(),
    retry,
    breaker: breaker.optional(),
    disable: disable.optional(),
    cap: cap.optional(),
    lifecycle: patterns.optional(),
    format: z.preprocess(tidy, z.enum(BODY_FORMATS)).optional(),
    notices: z.preprocess(tidy, z.literal('all')).optional(),
  })
  .superRefine((value, ctx) => {
    const refuse = (path: (string | number)[], message: string): void =>
      ctx.addIssue({ code: 'custom', path, message });
    const both = value.permanent?.findIndex((status) => value.success.includes(status)) ?? -1;
    if (both >= 0) refuse(['permanent', both], says('success-and-permanent'));
    if (value.disable?.openFor && !value.breaker) refuse(['disable', 'openFor'], says('needs-breaker'));
    if (value.disable?.onTime && !value.disable.openFor) refuse(['disable', 'onTime'], says('needs-open-for'));
  });

export type PolicyDocument = z.infer<typeof policyDocument>;

export type BreakerRule = {
  consecutiveDead: number | null;
  window: { lengthMs: number; minAttempts: number; failureRate: number } | null;
  cooldownMs: number;
  maxCooldownMs: number;
  whileOpen: 'skip' | 'hold';
};

export type CapClass = { name: string; types: string[]; perMinute: number };
export type CapRule = { maxDelayMs: number; classes: CapClass[] };

/** A policy as the rules read it: durations in milliseconds, and nothing left to a default. */
export type Policy = {
  timeoutMs: number;
  success: string[];
  permanent: string[];
  /** Whether an answer's `webhook-delivery` header is obeyed. */
  deliveryControl: boolean;
  /** `waitsMs[n - 1]` follows attempt n, so there is one attempt more than there are waits. */
  retry: { waitsMs: number[]; ceilingMs: number | null; jitter: number; retryAfter: boolean };
  breaker: BreakerRule | null;
  disable: {
    openForMs: number | null;
    onTime: boolean;
    consecutiveDead: number | null;
    onGone: boolean;
    testReactivates: boolean;
  };
  cap: CapRule | null;
  lifecycle: string[];
  format: (typeof BODY_FORMATS)[number];
  notices: 'all' | 'named';
  /** When an endpoint came under these rules. Ages and the `openFor` clock run from no earlier than this. */
  appliesSince: Instant;
  /** Infinity while an operator's hold covers the endpoint, and afterwards when it was lifted. */
  holdEndsAt: Instant;
};

type RetryFormula = { attempts?: number; first?: string; factor?: number; max?: string; waits?: string[] };

function waitsOf({ waits, attempts = 1, first = '0s', factor = 2, max }: RetryFormula): number[] {
  if (waits) return waits.map(toMs);
  const [firstMs, maxMs] = [toMs(first), max ? toMs(max) : Infinity];
  return Array.from({ length: attempts - 1 }, (_, index) => Math.round(Math.min(firstMs * factor ** index, maxMs)));
}

function compileBreaker(rule: z.infer<typeof breaker>): BreakerRule {
  const { window, minAttempts, failureRate } = rule;
  return {
    consecutiveDead: rule.consecutiveDead ?? null,
    window: window && minAttempts && failureRate ? { lengthMs: toMs(window), minAttempts, failureRate } : null,
    cooldownMs: toMs(rule.cooldown),
    maxCooldownMs: toMs(rule.maxCooldown ?? rule.cooldown),
    whileOpen: rule.whileOpen,
  };
}

export function compilePolicy(document: PolicyDocument): Policy {
  const { ceiling, jitter = 0, retryAfter = false } = document.retry;
  const {
    openFor,
    onTime = false,
    consecutiveDead = null,
    onGone = false,
    testReactivates = false,
  } = document.disable ?? {};
  return {
    timeoutMs: toMs(document.timeout),
    success: document.success,
    permanent: document.permanent ?? [],
    deliveryControl: document.deliveryControl ?? false,
    retry: { waitsMs: waitsOf(document.retry), ceilingMs: ceiling ? toMs(ceiling) : null, jitter, retryAfter },
    breaker: document.breaker ? compileBreaker(document.breaker) : null,
    disable: { openForMs: openFor ? toMs(openFor) : null, onTime, consecutiveDead, onGone, testReactivates },
    cap: document.cap ? { maxDelayMs: toMs(document.cap.maxDelay), classes: document.cap.classes } : null,
    lifecycle: document.lifecycle ?? [],
    format: document.format ?? 'envelope',
    notices: document.notices ?? 'named',
    appliesSince: 0,
    holdEndsAt: 0,
  };
}

/** Whether two policies have the same rules, however their documents spell them. */
export function sameRules(a: Policy, b: Policy): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
