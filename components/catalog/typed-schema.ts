import { printParseErrorCode, visit } from 'jsonc-parser';
import { mistakeAt } from '@/components/data/error-text';
import type { SchemaParts } from '@/policy/event-schemas';

function parse(field: keyof SchemaParts, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const onError = (code: number, _offset: number, _length: number, line: number, column: number): never => {
      const mistake = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      throw mistakeAt(field, 'bad-json-at', { mistake, line: line + 1, column: column + 1 });
    };
    visit(text, { onError }, { disallowComments: true });
    throw mistakeAt(field, 'bad-json');
  }
}

/** The editor's two texts, trimmed. It throws a mistake at the one that cannot be stored. */
export function checkParts(typed: SchemaParts): SchemaParts {
  const [example, schema] = [typed.example.trim(), typed.schema.trim()];
  if (example) parse('example', example);
  const parsed = parse('schema', schema || '{}');
  if (typeof parsed !== 'object' || parsed === null || Array.isArray(parsed)) throw mistakeAt('schema', 'not-object');
  if ('examples' in parsed && !Array.isArray(parsed.examples ?? [])) throw mistakeAt('schema', 'examples-not-list');
  return { example, schema };
}
