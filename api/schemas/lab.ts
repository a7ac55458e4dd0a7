import { z } from 'zod';
import { DELIVERY_STATUSES } from '@/policy/delivery';
import { CAUSES, DELIVERY_CONTROLS } from '@/policy/outcome';
import { policyDocument } from '@/policy/schema';

const instant = z.number().describe('Milliseconds since 1970');

export const policyReachOut = z
  .object({
    data: z.array(
      z.object({
        name: z.string(),
        version: z.string(),
        applications: z.int(),
        endpoints: z.int().describe('Those that follow it, or are under its cap'),
        public: z.boolean().describe('Whether anyone may read its contract'),
      }),
    ),
  })
  .meta({ id: 'PolicyReachOut' });
export type PolicyReachOut = z.infer<typeof policyReachOut>;

export const contractOut = z.object({ name: z.string(), document: policyDocument }).meta({ id: 'ContractOut' });
export type ContractOut = z.infer<typeof contractOut>;

const outcome = z.union([
  z.object({
    kind: z.literal('answered'),
    status: z.int(),
    retryAfter: z.string().optional(),
    control: z.enum(DELIVERY_CONTROLS).optional(),
  }),
  z.object({ kind: z.literal('unreachable'), cause: z.enum(CAUSES) }),
]);

export const traceOut = z
  .object({
    until: instant,
    cut: z.boolean().describe('Whether a limit left the oldest part out'),
    deliveries: z.array(z.object({ at: instant, eventType: z.string(), status: z.enum(DELIVERY_STATUSES) })),
    attempts: z.array(
      z.object({
        at: instant,
        durationMs: z.int(),
        outcome,
        delivery: z.int().nullable().describe('An index into deliveries. Null for a test, a redelivery and the like'),
        number: z.int(),
      }),
    ),
  })
  .meta({ id: 'TraceOut' });
export type TraceOut = z.infer<typeof traceOut>;
