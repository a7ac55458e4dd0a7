import { z } from 'zod';
import { DELIVERY_KINDS, DELIVERY_STATUSES } from '@/policy/delivery';
import { CAUSES, DELIVERY_CONTROLS } from '@/policy/outcome';
import { policyDocument } from '@/policy/schema';
import { TRACED_COMMANDS } from '@/policy/simulator/replay';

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
    deliveries: z.array(
      z.object({ at: instant, eventType: z.string(), status: z.enum(DELIVERY_STATUSES), endedAt: instant.nullable() }),
    ),
    attempts: z.array(
      z.object({
        at: instant,
        durationMs: z.int(),
        outcome,
        delivery: z.int().nullable().describe('An index into deliveries. Null for a test, a redelivery and the like'),
        kind: z.enum(DELIVERY_KINDS),
        number: z.int(),
      }),
    ),
    commands: z
      .array(z.object({ at: instant, action: z.enum(TRACED_COMMANDS) }))
      .describe('What people did to its health'),
    concurrency: z.int().describe('The most requests that it may have in flight'),
    inForce: z.object({
      name: z.string(),
      document: policyDocument,
      appDocument: policyDocument.describe("The application's policy, whose cap holds"),
      since: instant.describe('When the endpoint came under these rules, in milliseconds since 1970'),
    }),
  })
  .meta({ id: 'TraceOut' });
export type TraceOut = z.infer<typeof traceOut>;
