import { format } from 'jsonc-parser';

export interface JsonToken {
  kind: 'key' | 'string' | 'literal' | 'layout';
  text: string;
}

const TOKEN = /(?<string>"(?:[^"\\]|\\.)*")(?<key>:)?|(?<layout>[\s{}[\],:]+)|[^\s{}[\],:]+/g;

/** The formatter's own `applyEdits` copies the whole text for each edit. */
function indent(text: string): string {
  let [indented, from] = ['', 0];
  for (const { offset, length, content } of format(text, undefined, { insertSpaces: true, tabSize: 2, eol: '\n' })) {
    indented += text.slice(from, offset) + content;
    from = offset + length;
  }
  return indented + text.slice(from);
}

/**
 * Indents JSON by its tokens and never by its values, so that long numbers, escapes and the order of keys stay as
 * they were sent. Null for text that is not JSON.
 */
export function indentJson(text: string): JsonToken[] | null {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  return Array.from(indent(text.trim()).matchAll(TOKEN), ({ 0: token, groups: { string, key, layout } = {} }) => {
    if (string) return { kind: key === undefined ? 'string' : 'key', text: token };
    return { kind: layout ? 'layout' : 'literal', text: token };
  });
}
