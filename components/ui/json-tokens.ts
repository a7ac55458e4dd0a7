export interface JsonToken {
  kind: 'key' | 'string' | 'literal' | 'layout';
  text: string;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:]+/g;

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
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(depth)}`;
  return (text.match(TOKEN) ?? []).map((token, index, tokens): JsonToken => {
    if (token.startsWith('"')) return { kind: tokens[index + 1] === ':' ? 'key' : 'string', text: token };
    if (token === '{' || token === '[') {
      depth += 1;
      return { kind: 'layout', text: token + newLine() };
    }
    if (token === '}' || token === ']') {
      depth -= 1;
      return { kind: 'layout', text: newLine() + token };
    }
    if (token === ',') return { kind: 'layout', text: token + newLine() };
    if (token === ':') return { kind: 'layout', text: ': ' };
    return /^[{[]/.test(token) ? { kind: 'layout', text: token.replace(/\s/g, '') } : { kind: 'literal', text: token };
  });
}
