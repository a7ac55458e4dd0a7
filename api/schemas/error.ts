import { z } from 'zod';

export const errorOut = z
  .object({
    code: z.string(),
    detail: z.string(),
    iterator: z.string().optional().describe('With `iterator_expired`: where to go on from'),
    missed: z.int().optional().describe('With `iterator_expired`: how many messages are gone'),
  })
  .meta({ id: 'HttpErrorOut' });
export type ErrorOut = z.infer<typeof errorOut>;

const mistake = z.object({ loc: z.array(z.union([z.string(), z.number()])), msg: z.string(), type: z.string() });
export type Mistake = z.infer<typeof mistake>;

export const validationErrorOut = z.object({ detail: z.array(mistake) }).meta({ id: 'HTTPValidationError' });
export type ValidationErrorOut = z.infer<typeof validationErrorOut>;
