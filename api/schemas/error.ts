import { z } from 'zod';

export const because = {
  reason: z.string().describe('A name for the cause, which does not change with its wording'),
  params: z.record(z.string(), z.union([z.string(), z.number()])).describe('The values in its text'),
};
const loc = z.array(z.union([z.string(), z.number()]));

export const errorOut = z
  .object({
    code: z.string(),
    detail: z.string(),
    ...because,
    loc: loc.optional().describe('Where in the request the cause lies'),
    iterator: z.string().optional().describe('With `iterator_expired`: where to go on from'),
    missed: z.int().optional().describe('With `iterator_expired`: how many messages are gone'),
  })
  .meta({ id: 'HttpErrorOut' });
export type ErrorOut = z.infer<typeof errorOut>;

const mistake = z.object({ loc, msg: z.string(), type: z.string(), ...because });
export type Mistake = z.infer<typeof mistake>;

export const validationErrorOut = z.object({ detail: z.array(mistake) }).meta({ id: 'HTTPValidationError' });
export type ValidationErrorOut = z.infer<typeof validationErrorOut>;
