import { z } from 'zod';
import { FailMode, HookKind } from '@/lib/base/db/generated/enums';
import { JSON_POINTER } from '@/policy/highlights';
import { NOT_CALLED_REASONS, NOT_CALLED_STATES } from '@/policy/hook-answer';
import { parseDuration, SECOND_MS } from '@/policy/time';
import { says } from '@/text/issues';
import { anyCase, identifier, payloadIn, payloadOut, timeOut } from './common';

const MAX_TIMEOUT_MS = 10 * SECOND_MS;

const timeout = z
  .string(says('not-duration'))
  .refine((text) => parseDuration(text) !== null, { error: says('not-duration'), abort: true })
  .transform((text) => parseDuration(text) ?? 0)
  .refine((ms) => ms > 0 && ms <= MAX_TIMEOUT_MS, says('hook-timeout'));

const allowValue = z.union([z.string().max(256), z.number(), z.boolean()], says('not-plain-value'));

export const hookParams = z.object({ name: identifier });

export const hookIn = z
  .object({
    endpointId: z.string().trim(),
    kind: anyCase(z.enum(HookKind)),
    failMode: anyCase(z.enum(FailMode)).describe('Without a usable answer, open allows and closed denies'),
    timeout: timeout.prefault('3s'),
    decisionPointer: z
      .string()
      .trim()
      .max(256)
      .regex(JSON_POINTER, says('not-pointer', { example: '/result/approved' }))
      .nullish()
      .describe('Where a gate’s answer holds its decision, if not at /decision'),
    allowValue: allowValue.nullish().describe('The value there that allows. Any other denies.'),
  })
  .meta({ id: 'HookIn' });

export const hookCreateIn = hookIn.extend(hookParams.shape).meta({ id: 'HookCreateIn' });

export const hookPatchIn = hookIn.extend({ timeout }).partial().meta({ id: 'HookPatch' });

export const hookOut = z
  .object({
    name: z.string(),
    endpointId: z.string(),
    endpointUrl: z.string(),
    kind: z.enum(HookKind),
    failMode: z.enum(FailMode),
    timeout: z.string(),
    decisionPointer: z.string().nullable(),
    allowValue: z.unknown(),
    notCalled: z
      .enum(NOT_CALLED_STATES)
      .nullable()
      .describe('The state of its endpoint, while that makes failMode answer every call at once'),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'HookOut' });

export const hookCallIn = z.object({ payload: payloadIn });

const verdict = { decision: z.enum(['allow', 'deny']), source: z.enum(['receiver', 'failMode']) };

export const hookCallFacts = {
  ...verdict,
  notCalled: z
    .enum(NOT_CALLED_REASONS)
    .nullable()
    .describe('The state of its endpoint, a failing proxy or another fault of Teslim, if that made failMode answer'),
  probe: z.boolean().describe("It was then kept as the breaker's probe, whose answer the caller never saw"),
  timeoutMs: z.int().nullable().describe("The hook's limit at the time"),
};

export const hookCallOut = z
  .object({
    ...verdict,
    deliveryId: z.string(),
    reason: z.string().optional(),
    data: payloadOut.optional().describe('An action’s answer, byte for byte'),
  })
  .meta({ id: 'HookCallOut' });

export const hookDecisionOut = z
  .object({
    ...hookCallFacts,
    deliveryId: z.string(),
    hook: z.string(),
    result: z.string().nullable().describe('A status code, or why none came. Null if no request was made.'),
    unreadable: z.boolean().describe('The status was a success, and the body held no answer'),
    durationMs: z.int().nullable(),
    at: timeOut,
  })
  .meta({ id: 'HookDecisionOut' });

export type HookOut = z.output<typeof hookOut>;
export type HookDecisionOut = z.output<typeof hookDecisionOut>;
