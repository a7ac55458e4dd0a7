import type { Params, Reason } from '@/text/refusals';
import { comparerTo, Decimal, type Fields, isFields, isNumber, type Json, orderOf, readTokens } from './exact-json';

export const MAX_FILTER_LENGTH = 8192;
export const MAX_FILTER_DEPTH = 16;
// Each looks at a value of the payload at most twice, so this bounds the time that a filter takes.
export const MAX_FILTER_CONDITIONS = 64;

type Path = (string | number)[];

/** `undefined` is a field that is absent. */
export type Test = (value: Json | undefined) => boolean;

export class FilterMistake extends Error {
  constructor(
    readonly path: Path,
    readonly reason: Reason,
    readonly params: Params = {},
  ) {
    super(reason);
  }
}

/** Where a part of the filter lies, and how many conditions the whole has had so far. */
type Place = { path: Path; count: { conditions: number } };

function below({ path, count }: Place, step: string | number): Place {
  if (path.length >= MAX_FILTER_DEPTH) throw new FilterMistake(path, 'filter-too-deep', { most: MAX_FILTER_DEPTH });
  if (++count.conditions > MAX_FILTER_CONDITIONS)
    throw new FilterMistake([], 'filter-too-many', { most: MAX_FILTER_CONDITIONS });
  return { path: [...path, step], count };
}

function refuse({ path }: Place, reason: Reason, params?: Params): never {
  throw new FilterMistake(path, reason, params);
}

const not =
  (test: Test): Test =>
  (value) =>
    !test(value);

const every = (tests: Test[]): Test =>
  tests.length === 1 && tests[0] ? tests[0] : (value) => tests.every((test) => test(value));

const itselfOrElement =
  (test: Test): Test =>
  (value) =>
    test(value) || (Array.isArray(value) && value.some(test));

const fieldOf = (value: Json | undefined, name: string): Json | undefined =>
  isFields(value) && Object.hasOwn(value, name) ? value[name] : undefined;

function equals(wanted: Json, place: Place): Test {
  if (wanted instanceof Decimal) {
    const compare = comparerTo(wanted);
    return (value) => value instanceof Decimal && compare(value) === 0;
  }
  if (Array.isArray(wanted)) {
    const tests = wanted.map((element, index) => equals(element, below(place, index)));
    return (value) => Array.isArray(value) && value.length === tests.length && tests.every((test, i) => test(value[i]));
  }
  if (!isFields(wanted)) return (value) => value === wanted;
  const tests = Object.entries(wanted).map(([name, field]) => ({ name, test: equals(field, below(place, name)) }));
  return (value) =>
    isFields(value) &&
    tests.every(({ name, test }) => test(fieldOf(value, name))) &&
    Object.keys(value).length === tests.length;
}

function isOrHolds(wanted: Json, place: Place): Test {
  if (typeof wanted === 'object' && wanted !== null) return itselfOrElement(equals(wanted, place));
  // Far quicker than a call for each element.
  return (value) => value === wanted || (Array.isArray(value) && value.includes(wanted));
}

/** However long the list, it is one look. */
function oneOf(list: Json, place: Place): Test {
  if (!Array.isArray(list) || list.some((each) => Array.isArray(each) || isFields(each)))
    refuse(place, 'filter-needs-values');
  const plain = new Set<Json | undefined>(list);
  const exact = new Set(list.filter((each) => each instanceof Decimal).map(String));
  return itselfOrElement((value) => (value instanceof Decimal ? exact.has(String(value)) : plain.has(value)));
}

function ordered(holds: (order: number) => boolean): (bound: Json, place: Place) => Test {
  return (bound, place) => {
    if (typeof bound === 'string') return (value) => typeof value === 'string' && holds(orderOf(value, bound));
    if (!isNumber(bound)) refuse(place, 'filter-needs-bound');
    const compare = comparerTo(bound);
    return (value) => isNumber(value) && holds(compare(value));
  };
}

function textual(method: 'startsWith' | 'endsWith'): (part: Json, place: Place) => Test {
  return (part, place) => {
    if (typeof part !== 'string') refuse(place, 'filter-needs-text');
    return (value) => typeof value === 'string' && value[method](part);
  };
}

function eachOf(list: Json, place: Place): Test[] {
  if (!Array.isArray(list)) refuse(place, 'filter-needs-list');
  if (list.length === 0) refuse(place, 'filter-empty');
  return list.map((pattern, index) => testOf(pattern, below(place, index)));
}

type Operators = Map<string, (operand: Json, place: Place) => Test>;

/** These judge a value as a whole. */
const OF_WHOLE: Operators = new Map([
  ['$eq', isOrHolds],
  ['$neq', (wanted, place) => not(isOrHolds(wanted, place))],
  ['$in', oneOf],
  ['$nin', (list, place) => not(oneOf(list, place))],
  [
    '$exist',
    (wanted, place) =>
      typeof wanted === 'boolean' ? (value) => (value !== undefined) === wanted : refuse(place, 'filter-needs-flag'),
  ],
  ['$and', (list, place) => every(eachOf(list, place))],
  ['$or', (list, place) => not(every(eachOf(list, place).map(not)))],
  ['$not', (pattern, place) => not(testOf(pattern, place))],
]);

/** These and the fields beside them must all hold for one element, where the value is an array. */
const OF_ELEMENT: Operators = new Map([
  ['$gt', ordered((order) => order > 0)],
  ['$gte', ordered((order) => order >= 0)],
  ['$lt', ordered((order) => order < 0)],
  ['$lte', ordered((order) => order <= 0)],
  ['$startsWith', textual('startsWith')],
  ['$endsWith', textual('endsWith')],
]);

export const FILTER_OPERATORS = [...OF_WHOLE.keys(), ...OF_ELEMENT.keys()];

const anyElement =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) ? value.some(test) : test(value);

/** A name with dots is a path, unless the payload has a field of that very name. */
function inField(name: string, test: Test, place: Place): Test {
  const dot = name.indexOf('.');
  if (dot < 0) return (value) => test(fieldOf(value, name));
  const [first, rest] = [name.slice(0, dot), name.slice(dot + 1)];
  const alongPath = anyElement(inField(rest, test, { ...place, count: below(place, rest).count }));
  return (value) => {
    const own = fieldOf(value, name);
    return own === undefined ? alongPath(fieldOf(value, first)) : test(own);
  };
}

function conditionsOf(pattern: Fields, place: Place): Test {
  const [ofWhole, ofElement]: [Test[], Test[]] = [[], []];
  for (const [name, operand] of Object.entries(pattern)) {
    const at = below(place, name);
    const [whole, element] = [OF_WHOLE.get(name), OF_ELEMENT.get(name)];
    if (whole) ofWhole.push(whole(operand, at));
    else if (element) ofElement.push(element(operand, at));
    else if (name.startsWith('$')) refuse(at, 'filter-unknown-operator', { name, known: FILTER_OPERATORS.join(', ') });
    else ofElement.push(inField(name, testOf(operand, at), at));
  }
  if (ofElement.length > 0) ofWhole.push(anyElement(every(ofElement)));
  return ofWhole.length > 0 ? every(ofWhole) : refuse(place, 'filter-empty');
}

function testOf(pattern: Json, place: Place): Test {
  if (isFields(pattern)) return conditionsOf(pattern, place);
  if (!Array.isArray(pattern)) return isOrHolds(pattern, place);
  const holdsEach = every(eachOf(pattern, place));
  return (value) => Array.isArray(value) && holdsEach(value);
}

/** The test that a filter's JSON text stands for, or null for `null` and `{}`. It throws a `FilterMistake`. */
export function compileFilter(text: string): Test | null {
  if (text.length > MAX_FILTER_LENGTH) throw new FilterMistake([], 'filter-too-long', { most: MAX_FILTER_LENGTH });
  const pattern = readTokens(text, (path) => {
    throw new FilterMistake(path, 'filter-name-twice');
  });
  if (pattern !== null && !isFields(pattern)) throw new FilterMistake([], 'filter-not-object');
  if (pattern === null || Object.keys(pattern).length === 0) return null;
  return conditionsOf(pattern, { path: [], count: { conditions: 0 } });
}
