import type { z } from 'zod';

/** One thing wrong with a document, as in `retry.waits[2]` and "must be from 1ms to 30d". */
export type Mistake = { path: string; reason: string };

export type Checked<Value> = { value: Value; mistakes?: never } | { value?: never; mistakes: Mistake[] };

export function pathOf(steps: PropertyKey[]): string {
  return steps
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('');
}

function mistakesOf(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: pathOf([...issue.path, key]), reason: 'is not a known field' }));
  }
  const wantsNumber = issue.code === 'invalid_type' && issue.expected === 'number';
  if (wantsNumber && typeof issue.input === 'string' && /^\s*-?\d+(\.\d+)?\s*$/.test(issue.input)) {
    return [{ path: pathOf(issue.path), reason: 'must be a number, without the quotes' }];
  }
  const missing = issue.code !== 'custom' && issue.input === undefined;
  return [{ path: pathOf(issue.path), reason: missing ? 'is needed' : issue.message }];
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text in quotes',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** Words for what the schema has none of its own, to follow a field's name as those do. */
function reasonOf(issue: z.core.$ZodRawIssue): string | undefined {
  const verb = issue.origin === 'array' ? 'list' : 'be';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
    case 'too_small':
      return `must ${verb} ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum.toLocaleString('en')}`;
    case 'too_big':
      return `must ${verb} ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum.toLocaleString('en')}`;
    default:
      return undefined;
  }
}

export function check<Value>(schema: z.ZodType<Value>, input: unknown): Checked<Value> {
  const result = schema.safeParse(input, { reportInput: true, error: reasonOf });
  return result.success ? { value: result.data } : { mistakes: result.error.issues.flatMap(mistakesOf) };
}

export function describeMistake({ path, reason }: Mistake): string {
  return path ? `${path}: ${reason}` : reason;
}
