import type { z } from 'zod';

/** One thing wrong with a document, as in `retry.waits[2]` and "must be from 1ms to 30d". */
export type Mistake = { path: string; reason: string };

export type Checked<Value> = { value: Value; mistakes?: never } | { value?: never; mistakes: Mistake[] };

function pathOf(steps: PropertyKey[]): string {
  return steps
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('');
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: pathOf([...issue.path, key]), reason: 'is not a known field' }));
  }
  const missing = issue.code !== 'custom' && issue.input === undefined;
  return [{ path: pathOf(issue.path), reason: missing ? 'is needed' : issue.message }];
}

export function check<Value>(schema: z.ZodType<Value>, input: unknown): Checked<Value> {
  const result = schema.safeParse(input, { reportInput: true });
  return result.success ? { value: result.data } : { mistakes: result.error.issues.flatMap(mistakesOf) };
}

export function describeMistake({ path, reason }: Mistake): string {
  return path ? `${path}: ${reason}` : reason;
}
