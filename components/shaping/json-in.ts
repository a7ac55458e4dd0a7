import { parse, type ParseError } from 'jsonc-parser';
import { ApiError } from '@/client/api-error';
import { RawJson } from '@/client/raw-json';
import { mistakeAt } from '@/components/data/error-text';

/** A control's JSON as it was typed, so that its numbers stay exact, or null for none. It throws a `mistakeAt`. */
export function jsonIn(field: string, text: string): RawJson | null {
  if (text.trim() === '') return null;
  try {
    JSON.parse(text);
    return new RawJson(text.trim());
  } catch {
    const errors: ParseError[] = [];
    parse(text, errors, { disallowComments: true });
    const lines = text.slice(0, errors[0]?.offset).split('\n');
    throw mistakeAt(field, 'json-breaks-at', { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 });
  }
}

/** Where inside a filter the server found its mistake, such as `total.$gte`. */
export function placeInFilter(error: unknown): string {
  const [name, ...path] = error instanceof ApiError ? (error.causes[0]?.field ?? []) : [];
  return name === 'payloadFilter' ? path.join('.') : '';
}
