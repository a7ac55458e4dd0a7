import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { compileFilter, FilterMistake } from '@/policy/payload-filter/compile';
import { FilteredPayload } from '@/policy/payload-filter/match';

const matches = (filter, payload) => new FilteredPayload(payload).matches(filter);

test.for([
  ['{"total":{"$gte":10,"$lt":20}}', ['{"total":15}', '{"total":10}'], ['{"total":5}', '{"total":25}', '{"total":20}']],
  ['{"total":{"$gte":10,"$lt":20}}', ['{"total":[5,15]}'], ['{"total":[5,25]}', '{"total":"15"}', '{}', '15', 'null']],
  ['{"id":9007199254740993}', ['{"id":9007199254740993}', '{"id":9.007199254740993e15}'], ['{"id":9007199254740992}']],
  ['{"id":{"$gt":9007199254740992}}', ['{"id":9007199254740993}', '{"id":1e400}'], ['{"id":9007199254740992.0}']],
  ['{"id":{"$in":[12345678901234567891]}}', ['{"id":12345678901234567891}'], ['{"id":12345678901234567890}']],
  ['{"n":0.1}', ['{"n":0.10}', '{"n":1E-1}'], ['{"n":0.10000000000000000001}']],
  ['{"n":0}', ['{"n":-0}', '{"n":0e9}'], ['{"n":1e-400}', '{"n":false}', '{"n":null}']],
  ['{"tags":"gift"}', ['{"tags":["new","gift"]}', '{"tags":"g\\u0069ft"}'], ['{"tags":["gifts"]}']],
  ['{"tags":["a","b"]}', ['{"tags":["b","c","a"]}'], ['{"tags":["a"]}']],
  ['{"items":{"sku":1,"n":2}}', ['{"items":[{},{"sku":1,"n":2}]}'], ['{"items":[{"sku":1},{"n":2}]}']],
  ['{"store.id":7}', ['{"store":{"id":7}}', '{"store.id":7}'], ['{"store":{"id":8}}']],
  ['{"note":{"$exist":true}}', ['{"note":null}'], ['{}']],
  ['{"constructor":{"$exist":true}}', ['{"constructor":1}'], ['{}']],
  ['{"__proto__":{"a":1}}', ['{"__proto__":{"a":1}}', '{"__proto__":{"a":1},"b":1e99}'], ['{"a":1}']],
  ['{"state":{"$neq":"test"}}', ['{"state":"live"}', '{}'], ['{"state":"test"}', '{"state":["test"]}']],
  ['{"at":{"$gte":"2026-01-01"}}', ['{"at":"2026-03-01T10:00Z"}'], ['{"at":"2025-12-31"}', '{"at":2027}']],
])('%s takes %j and no other', ([filter, taken, others]) => {
  expect([...taken, ...others].filter((payload) => matches(filter, payload))).toEqual(taken);
});

test.for([
  ['[1]', 'filter-not-object', []],
  ['{"a":{"$like":"x"}}', 'filter-unknown-operator', ['a', '$like']],
  ['{"$or":[{"a":1},{"b":{"$gt":true}}]}', 'filter-needs-bound', ['$or', 1, 'b', '$gt']],
  ['{"a":{"$gt":1},"a":{"$lt":5}}', 'filter-name-twice', ['a']],
  ['{"a":{"$in":"x"}}', 'filter-needs-values', ['a', '$in']],
  ['{"a":{"$startsWith":1}}', 'filter-needs-text', ['a', '$startsWith']],
  ['{"a":{"$exist":"yes"}}', 'filter-needs-flag', ['a', '$exist']],
  ['{"$and":{"a":1}}', 'filter-needs-list', ['$and']],
  ['{"a":{}}', 'filter-empty', ['a']],
  [`${'{"a":'.repeat(17)}1${'}'.repeat(17)}`, 'filter-too-deep', Array(16).fill('a')],
  [`{"$or":[${Array(65).fill(1)}]}`, 'filter-too-many', []],
  [`{"${'a.'.repeat(70)}":1}`, 'filter-too-many', []],
  [`{"a":"${'x'.repeat(8192)}"}`, 'filter-too-long', []],
])('a bad filter is refused with its place and cause: %#', ([filter, reason, path]) => {
  expect(() => compileFilter(filter)).toThrow(expect.objectContaining({ reason, path }));
});

test('a payload is parsed once, however many filters ask', () => {
  const text = '{"store":{"id":7}}';
  const parse = vi.spyOn(JSON, 'parse');
  const payload = new FilteredPayload(text);
  const verdicts = [6, 7, 8].map((id) => payload.matches(`{"store":{"id":${id}}}`));
  const reads = parse.mock.calls.filter(([given]) => given === text);
  parse.mockRestore();
  expect([verdicts, reads.length]).toEqual([[false, true, false], 1]);
});

// The reference holds each number as a whole count of 10^-30, with the spelling that it is written in.
class Exact {
  constructor(readonly text: string) {
    const [mantissa, power = '0'] = text.toLowerCase().split('e');
    const [whole, fraction = ''] = mantissa.split('.');
    this.units = BigInt(whole + fraction) * 10n ** BigInt(30 + Number(power) - fraction.length);
  }
}

const isObject = (value) => value?.constructor === Object;

function write(value) {
  if (value instanceof Exact) return value.text;
  if (Array.isArray(value)) return `[${value.map(write)}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, field]) => `"${name}": ${write(field)}`)}}`;
}

function same(a, b) {
  if (a instanceof Exact) return b instanceof Exact && a.units === b.units;
  if (!isObject(a) && !Array.isArray(a)) return a === b;
  const names = Object.keys(a);
  return (
    a.constructor === b?.constructor && names.length === Object.keys(b).length && names.every((n) => same(a[n], b[n]))
  );
}

const holds = (value, wanted) => same(wanted, value) || (Array.isArray(value) && value.some((v) => same(wanted, v)));

const compare = (by) => (value, bound) =>
  bound instanceof Exact
    ? value instanceof Exact && by(value.units, bound.units)
    : typeof value === 'string' && by(value, bound);

const WHOLE = {
  $eq: holds,
  $neq: (value, wanted) => !holds(value, wanted),
  $in: (value, list) => list.some((wanted) => holds(value, wanted)),
  $nin: (value, list) => !list.some((wanted) => holds(value, wanted)),
  $exist: (value, wanted) => (value !== undefined) === wanted,
  $and: (value, list) => list.every((pattern) => reference(value, pattern)),
  $or: (value, list) => list.some((pattern) => reference(value, pattern)),
  $not: (value, pattern) => !reference(value, pattern),
};

const ELEMENT = {
  $gt: compare((a, b) => a > b),
  $gte: compare((a, b) => a >= b),
  $lt: compare((a, b) => a < b),
  $lte: compare((a, b) => a <= b),
  $startsWith: (value, part) => typeof value === 'string' && value.startsWith(part),
  $endsWith: (value, part) => typeof value === 'string' && value.endsWith(part),
};

function reference(value, pattern) {
  if (Array.isArray(pattern)) return Array.isArray(value) && pattern.every((each) => reference(value, each));
  if (!isObject(pattern)) return holds(value, pattern);
  const entries = Object.entries(pattern);
  const rest = entries.filter(([name]) => !WHOLE[name]);
  const fits = (one) =>
    rest.every(([name, operand]) =>
      ELEMENT[name] ? ELEMENT[name](one, operand) : reference(isObject(one) ? one[name] : undefined, operand),
    );
  return (
    entries.every(([name, operand]) => WHOLE[name]?.(value, operand) ?? true) &&
    (rest.length === 0 || (Array.isArray(value) ? value.some(fits) : fits(value)))
  );
}

const number = fc
  .constantFrom(
    ...[
      '0',
      '-0.0',
      '1',
      '1.0',
      '10e-1',
      '-1',
      '15',
      '0.1',
      '0.10000000000000000001',
      '0.09999999999999999999',
      '1E21',
    ],
    ...['9007199254740992', '9007199254740993', '9.007199254740993e15', '9007199254740994', '1000000000000000000001'],
    ...['-9007199254740992', '-9007199254740993', '-9007199254740992.5'],
  )
  .map((text) => new Exact(text));
const text = fc.constantFrom('', 'a', 'ab', 'b', '1', 'ğ"');
const scalar = fc.oneof({ arbitrary: number, weight: 4 }, text, fc.constantFrom(true, false, null));
const objectOf = (entry, minLength) => fc.array(entry, { minLength, maxLength: 2 }).map(Object.fromEntries);
const named = (names, operand) => fc.tuple(fc.constantFrom(...names), operand);

const { json, pattern } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('json'), { maxLength: 3 }),
    objectOf(named('ab', tie('json')), 0),
  ),
  patterns: fc.array(tie('pattern'), { minLength: 1, maxLength: 2 }),
  condition: fc.oneof(
    named('ab', tie('pattern')),
    named(['$eq', '$neq'], tie('json')),
    named(['$gt', '$gte', '$lt', '$lte'], fc.oneof({ arbitrary: number, weight: 4 }, text)),
    named(['$in', '$nin'], fc.array(scalar, { maxLength: 5 })),
    named(['$startsWith', '$endsWith'], text),
    named(['$exist'], fc.boolean()),
    named(['$and', '$or'], tie('patterns')),
    named(['$not'], tie('pattern')),
  ),
  pattern: fc.oneof({ maxDepth: 3 }, scalar, { arbitrary: objectOf(tie('condition'), 1), weight: 5 }, tie('patterns')),
}));

test('the filter agrees with a plain reference, on numbers that a double would round too', () => {
  const verdicts = { true: 0, false: 0 };
  fc.assert(
    fc.property(pattern, fc.array(json, { minLength: 8, maxLength: 8 }), (inner, values) => {
      const filter = { a: inner };
      try {
        compileFilter(write(filter));
      } catch (error) {
        fc.pre(!(error instanceof FilterMistake && error.reason === 'filter-too-many'));
      }
      for (const payload of [{}, ...values.map((a) => ({ a }))]) {
        const expected = reference(payload, filter);
        verdicts[expected]++;
        if (matches(write(filter), write(payload)) !== expected)
          throw new Error(`${write(filter)} on ${write(payload)}`);
      }
    }),
    { seed: 1609, numRuns: 3000 },
  );
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(3000);
});
