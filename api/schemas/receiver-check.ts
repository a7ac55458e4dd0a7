import { z } from 'zod';
import { CAUSES } from '@/policy/outcome';
import { type Check, CHECK_NAMES, FINDINGS } from '@/policy/receiver-check';
import en from '@/text/receiver.en.json';
import { testIn } from './health';

export const receiverCheckIn = testIn.pick({ eventType: true });

export const receiverCheckOut = z
  .object({
    passed: z.boolean(),
    checks: z.array(
      z.object({
        name: z.enum(CHECK_NAMES),
        passed: z.boolean(),
        statusCode: z.int().nullable().describe('Of the answer that decided it'),
        advice: z.string().nullable().describe('What to mend, in English. Null if it passed.'),
        reason: z.enum(FINDINGS).nullable().describe('The same, for programs'),
        error: z.enum(CAUSES).nullable().describe('Why no status came'),
        errorDetail: z.string().nullable(),
        durationMs: z.number().nullable().describe('Null if its request was not sent'),
      }),
    ),
  })
  .meta({ id: 'ReceiverCheckOut' });
export type ReceiverCheckOut = z.infer<typeof receiverCheckOut>;

export function showChecks(checks: Check[]): ReceiverCheckOut {
  return {
    passed: checks.every(({ passed }) => passed),
    checks: checks.map((check) => ({ ...check, advice: check.reason && en.check.advice[check.reason] })),
  };
}
