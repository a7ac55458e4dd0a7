import { z } from 'zod';
import { policyDocument } from '@/policy/schema';

export const policyOut = z
  .object({
    name: z.string(),
    preset: z.boolean().describe('A preset is read-only'),
    version: z.string().describe('Changes whenever the document does'),
    document: policyDocument,
  })
  .meta({ id: 'PolicyOut' });
export type PolicyOut = z.infer<typeof policyOut>;

export const savePolicyQuery = z.object({
  ifVersion: z
    .string()
    .optional()
    .describe('Answers 409 unless the stored policy has this version or, with `none`, unless there is no such policy'),
});
