import type { z } from 'zod';
import { type Because, becauseOf } from '@/text/issues';
import { refusalText } from '@/text/refusals';

/** One thing wrong with a document, at a path such as `retry.waits[2]`. */
export type Mistake = Because & { path: string };

export type Checked<Value> = { value: Value; mistakes?: never } | { value?: never; mistakes: Mistake[] };

export function pathOf(steps: PropertyKey[]): string {
  return steps
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('');
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  const paths = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
  return paths.map((steps) => ({ path: pathOf(steps), ...becauseOf(issue) }));
}

export function check<Value>(schema: z.ZodType<Value>, input: unknown): Checked<Value> {
  const result = schema.safeParse(input, { reportInput: true });
  return result.success ? { value: result.data } : { mistakes: result.error.issues.flatMap(mistakesOf) };
}

/** The API's words speak of a request. These speak of a file, and quote what is to be written in it. */
function textOf({ reason, params }: Because): string {
  if (reason === 'required') return 'is needed';
  if (reason === 'unknown-field') return 'is not a known field';
  if (reason === 'not-one-of') return `must be "${String(params.choices).replaceAll(', ', '" or "')}"`;
  const grouped = Object.entries(params).map(([name, value]) => [name, value.toLocaleString('en')] as const);
  return refusalText('en', reason, Object.fromEntries(grouped));
}

/** As the command prints it. */
export function describeMistake(mistake: Mistake): string {
  return mistake.path ? `${mistake.path}: ${textOf(mistake)}` : textOf(mistake);
}
