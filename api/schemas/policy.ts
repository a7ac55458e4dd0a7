import { z } from 'zod';
import { policyDocument } from '@/policy/schema';

export const policyOut = z
  .object({ name: z.string(), preset: z.boolean().describe('A preset is read-only'), document: policyDocument })
  .meta({ id: 'PolicyOut' });
export type PolicyOut = z.infer<typeof policyOut>;
