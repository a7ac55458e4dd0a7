import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldText } from '@/policy/schemas/breach';
import { Judge } from '@/policy/schemas/judge';

test.for([
  ['{"maximum": 9007199254740992}', '9007199254740992', '9007199254740993'],
  ['{"exclusiveMinimum": 9007199254740992}', '9007199254740993', '9007199254740992.0'],
  ['{"type": "integer"}', '1e400', '9007199254740993.5'],
  ['{"type": "integer"}', '1.0', '1e-400'],
  ['{"const": 9007199254740993}', '9.007199254740993e15', '9007199254740992'],
  ['{"enum": [{"a": 1, "b": [2]}]}', '{"b": [2.0], "a": 1}', '{"a": 1, "b": ["2"]}'],
  ['{"multipleOf": 0.01}', '19.99', '19.991'],
  ['{"multipleOf": 2}', '1e999999999', '9007199254740993'],
  ['{"multipleOf": 250}', '1000', '100'],
  ['{"uniqueItems": true}', '[9007199254740992, 9007199254740993, "1", 1]', '[{"a": 1}, {"a": 1.0}]'],
  ['{"format": "int64"}', '9223372036854775807', '9223372036854775808'],
  ['{"format": "int32"}', '-2147483648', '2147483648'],
  ['{"format": "date-time", "maxLength": 18446744073709551615}', '"2026-01-01T00:00:00Z"', '"soon"'],
  ['{"format": "our-own", "type": "string", "id": "x", "$async": true}', '"any"', '1'],
  ['{"required": ["constructor"]}', '{"constructor": 1}', '{}'],
  ['{"pattern": "^[a-z\\\\_]+$"}', '"a_b"', '"A"'],
  ['{"pattern": "^\\\\p{L}+$"}', '"çğ"', '"1"'],
  ['{"minimum": 1, "exclusiveMinimum": true}', '2', '1'],
  ['{"type": "string", "enum": ["a"], "nullable": true}', 'null', '"b"'],
  ['{"nullable": true, "allOf": [{"type": "object"}]}', 'null', '1'],
  [
    '{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}], "additionalItems": false}',
    '["a"]',
    '["a", 1]',
  ],
  ['{"dependencies": {"a": ["b"], "c": {"required": ["d"]}}}', '{"a": 1, "b": 1}', '{"c": 1}'],
  ['{"if": {"required": ["a"]}, "then": {"required": ["b"]}, "else": false}', '{"a": 1, "b": 1}', '{"a": 1}'],
  ['{"contains": {"const": 1}, "minContains": 2}', '[1, 2, 1]', '[1, 2]'],
  ['{"allOf": [{"properties": {"a": true}}], "unevaluatedProperties": false}', '{"a": 1}', '{"b": 1}'],
  ['{"type": "array", "items": {"$ref": "#"}}', '[[], [[]]]', '[[1]]'],
  [
    '{"$id": "https://shop.example/a", "$ref": "b#n", "$defs": {"b": {"$id": "b", "$defs": {"c": {"$anchor": "n", "type": "null"}}}}}',
    'null',
    '1',
  ],
  ['{"$ref": "#/definitions/a~1b%20c", "definitions": {"a/b c": {"type": "null"}}}', 'null', '1'],
])('%s takes %s and not %s', ([schema, good, bad]) => {
  const judge = new Judge(schema);
  expect(judge.check(good)).toBeNull();
  expect(judge.check(bad)).not.toBeNull();
});

test('a breach names the field, in the branch that was meant', () => {
  const kind = (name, amount) => ({ properties: { kind: { const: name }, amount }, additionalProperties: false });
  const line = { nullable: true, oneOf: [kind('gift', { type: 'null' }), kind('sale', { type: 'integer' })] };
  const judge = new Judge(JSON.stringify({ required: ['lines'], properties: { lines: { items: line } } }));
  const said = (payload) => {
    const { reason, path, general, rule } = judge.check(JSON.stringify(payload));
    return [reason, fieldText(path), fieldText(general), rule];
  };
  expect(said({})).toEqual(['payload-lacks-field', 'payload.lines', 'payload.lines', undefined]);
  expect(said({ lines: [null, { kind: 'sale', amount: '1' }] })).toEqual([
    'payload-breaks-rule',
    'payload.lines[1].amount',
    'payload.lines.*.amount',
    '"type": "integer"',
  ]);
  expect(said({ lines: [{ 'ayse@shop.example': 1 }] }).slice(0, 3)).toEqual([
    'payload-extra-field',
    'payload.lines[0].ayse@shop.example',
    'payload.lines.*.*',
  ]);
});

test('with small numbers, a verdict is the one that Ajv alone gives', () => {
  const [name, number] = [fc.constantFrom('a', 'b', '$id'), fc.constantFrom(0, 1, 1.5, 2, -4)];
  const { value, schema } = fc.letrec((tie) => {
    const few = { maxLength: 2 };
    const [sub, subs] = [tie('schema'), fc.array(tie('schema'), { minLength: 1, ...few })];
    const keywords = {
      type: fc.constantFrom('integer', 'number', 'object', 'array', ['string', 'null']),
      minimum: number,
      exclusiveMaximum: number,
      multipleOf: fc.constantFrom(0.5, 2),
      const: tie('value'),
      uniqueItems: fc.boolean(),
      required: fc.uniqueArray(name, few),
      properties: fc.dictionary(name, sub, { maxKeys: 2, noNullPrototype: true }),
      ...{ not: sub, items: sub, contains: sub, additionalProperties: sub, anyOf: subs, oneOf: subs, allOf: subs },
    };
    const one = fc.oneof(...Object.entries(keywords).map(([keyword, given]) => fc.tuple(fc.constant(keyword), given)));
    const fields = fc.dictionary(name, tie('value'), { maxKeys: 2, noNullPrototype: true });
    return {
      value: fc.oneof({ maxDepth: 2 }, number, fc.constantFrom(null, 'a'), fc.array(tie('value'), few), fields),
      schema: fc.oneof({ maxDepth: 3 }, fc.boolean(), {
        weight: 6,
        arbitrary: fc.array(one, few).map(Object.fromEntries),
      }),
    };
  });
  const ajv = new Ajv2020({ strict: false });
  const agrees = (given, payloads) => {
    const [judge, plain] = [new Judge(JSON.stringify(given)), ajv.compile(given)];
    return payloads.every((payload) => (judge.check(JSON.stringify(payload)) === null) === plain(payload));
  };
  fc.assert(fc.property(schema, fc.array(value, { minLength: 10 }), agrees), { seed: 1, numRuns: 150 });
});
