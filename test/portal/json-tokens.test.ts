import { expect, test } from 'vitest';
import { indentJson } from '@/components/ui/json-tokens';

test('JSON is indented with its numbers, escapes and order as they were', () => {
  const tokens = indentJson(String.raw` {"b" :9007199254740993,"1":["\u015f\":, //",1.10,{ }]}`);
  expect(tokens.map(({ text }) => text).join('')).toBe(String.raw`{
  "b": 9007199254740993,
  "1": [
    "\u015f\":, //",
    1.10,
    {}
  ]
}`);
  const kinds = tokens.map(({ kind }) => kind).filter((kind) => kind !== 'layout');
  expect(kinds).toEqual(['key', 'literal', 'key', 'string', 'literal']);
  expect(indentJson('{"a":')).toBeNull();
});
