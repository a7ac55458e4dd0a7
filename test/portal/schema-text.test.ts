import { expect, test } from 'vitest';
import { fieldsOf, MAX_FIELDS } from '@/components/catalog/schema-fields';
import { examplesIn, joinSchema, splitSchema, withParts } from '@/policy/event-schemas';

const rowsOf = (schema) =>
  fieldsOf(JSON.stringify(schema)).fields.map(({ path, type, required }) => `${path}${required ? '' : '?'}: ${type}`);

test('an example and a schema that are stored as one come apart as they were typed', () => {
  const example = '{ "id": 9007199254740993,\n"total": 145.50 }';
  for (const schema of ['', '{\n  "type": "object"\n}', '{"examples": [\n 1.10, 2], "title": "]"}']) {
    const whole = joinSchema({ example, schema });
    expect(JSON.parse(whole).examples).toHaveLength(examplesIn(schema).length + 1);
    expect(splitSchema(whole)).toEqual({ example, schema });
  }
  expect(splitSchema('{"examples": [null], "a": 1}')).toEqual({ example: 'null', schema: '{"a": 1}' });
  for (const schema of ['{}', '{"examples": []}', '{"examples": null}'])
    expect(joinSchema({ example: '1', schema })).toBe('{"examples": [1]}');
  expect(withParts('{"1":{"a":1.0},"2":{"examples":[1]}}', '2', { example: '' })).toBe('{"1":{"a":1.0}}');
});

test('fields have their types through $ref, anyOf and allOf, also where a schema refers to itself', () => {
  const $defs = {
    'a/b c': { type: 'integer' },
    Loop: { $ref: '#/$defs/Loop' },
    Line: { required: ['sku'], properties: { sku: { type: 'string' }, parts: { items: { $ref: '#/$defs/Line' } } } },
  };
  const properties = {
    count: { $ref: '#/$defs/a~1b%20c' },
    line: { anyOf: [{ $ref: '#/$defs/Line' }, { type: 'null' }] },
    pay: {
      oneOf: ['card', 'cash'].map((way) => ({ required: ['by', way], properties: { by: { const: way }, [way]: {} } })),
    },
    parent: { $ref: '#' },
    loop: { $ref: '#/$defs/Loop' },
    far: { $ref: 'money.json' },
  };
  expect(rowsOf({ $defs, allOf: [{ properties }, { required: ['count'] }] })).toEqual([
    'count: integer',
    'line?: object (Line) | null',
    'line.sku: string',
    'line.parts?: array',
    'pay?: object',
    'pay.by: "card" | "cash"',
    'pay.card?: ',
    'pay.cash?: ',
    'parent?: object',
    'loop?: ',
    'far?: money.json',
  ]);
  expect(fieldsOf('{"properties":{"id":{"const":9007199254740993}}}').fields[0].type).toBe('9007199254740993');
});

test('a schema that doubles at each level is listed only in part, and says so', () => {
  const level = (n) => ({ properties: { a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } } });
  const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n, level(n)]));
  const { fields, cut } = fieldsOf(JSON.stringify({ $defs, $ref: '#/$defs/0' }));
  expect([fields.length, cut]).toEqual([MAX_FIELDS, true]);
});
