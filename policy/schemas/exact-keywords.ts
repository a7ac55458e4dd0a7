import type { Ajv2020 } from 'ajv/dist/2020.js';
import { comparerTo, Decimal, isFields, isNumber, type Json } from '@/policy/payload-filter/exact-json';

type Exact = number | Decimal;

const decimalOf = (value: Exact): Decimal => (value instanceof Decimal ? value : new Decimal(String(value)));

const isWhole = (value: Exact): boolean =>
  value instanceof Decimal ? value.digits.length <= value.exponent : Number.isInteger(value);

/**
 * Ajv knows only doubles. So it is shown a payload in which each number is its place in a list, and a half more if it
 * has a fraction. That settles `type`, and every keyword that looks at a number's value is one of those below.
 */
export class StandIns {
  private numbers: Exact[] = [];

  /** Its objects have no prototype, so `constructor` is missing like any other field. */
  show(payload: Json): unknown {
    this.numbers = [];
    const copy = (value: Json): unknown => {
      if (isNumber(value)) return this.numbers.push(value) - (isWhole(value) ? 1 : 0.5);
      if (Array.isArray(value)) return value.map(copy);
      if (!isFields(value)) return value;
      const fields = Object.create(null) as Record<string, unknown>;
      for (const [name, member] of Object.entries(value)) fields[name] = copy(member);
      return fields;
    };
    return copy(payload);
  }

  readonly exact = (standIn: number): Exact => this.numbers[Math.floor(standIn)] ?? 0;
}

/** The same for two values exactly if JSON Schema calls them equal. */
function keyOf(value: Json, exact: (number: number) => Exact = (number) => number): string {
  if (isNumber(value)) return String(value instanceof Decimal ? value : exact(value));
  if (Array.isArray(value)) return `[${value.map((item) => keyOf(item, exact)).join()}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${keyOf(member, exact)}`);
  return `{${members.sort().join()}}`;
}

/** In decimal, so 19.99 is a multiple of 0.01. */
function isMultiple(value: Decimal, of: Decimal): boolean {
  if (value.sign === 0) return true;
  const shift = value.exponent - value.digits.length - (of.exponent - of.digits.length);
  // Tens only help with the divisor's twos and fives, of which it has fewer than four for each digit.
  const tens = Math.min(shift, 4 * of.digits.length);
  return tens >= 0 && (BigInt(value.digits) * 10n ** BigInt(tens)) % BigInt(of.digits) === 0n;
}

const BOUNDS: Record<string, (order: number) => boolean> = {
  minimum: (order) => order >= 0,
  maximum: (order) => order <= 0,
  exclusiveMinimum: (order) => order > 0,
  exclusiveMaximum: (order) => order < 0,
};

/** Replaces the keywords and formats that would round. Its `uniqueItems` is also linear, where Ajv's compares each pair. */
export function addExactKeywords(ajv: Ajv2020, { exact }: StandIns): void {
  function replace<Given, Data>(
    keyword: string,
    type: 'number' | 'array' | undefined,
    compile: (given: Given) => (data: Data) => boolean,
  ): void {
    ajv.removeKeyword(keyword).addKeyword({ keyword, type, errors: false, compile });
  }
  function among(values: Json[]): (data: Json) => boolean {
    const keys = new Set(values.map((value) => keyOf(value)));
    return (data) => keys.has(keyOf(data, exact));
  }

  for (const [keyword, holds] of Object.entries(BOUNDS)) {
    replace(keyword, 'number', (bound: Exact) => {
      const compare = comparerTo(bound);
      return (data: number) => holds(compare(exact(data)));
    });
  }
  replace('multipleOf', 'number', (of: Exact) => (data: number) => isMultiple(decimalOf(exact(data)), decimalOf(of)));
  replace('enum', undefined, among);
  replace('const', undefined, (value: Json) => among([value]));
  replace(
    'uniqueItems',
    'array',
    (wanted: boolean) => (items: Json[]) =>
      !wanted || new Set(items.map((item) => keyOf(item, exact))).size === items.length,
  );

  for (const bits of [32n, 64n]) {
    const end = 2n ** (bits - 1n);
    const [fromLeast, fromEnd] = [comparerTo(new Decimal(String(-end))), comparerTo(new Decimal(String(end)))];
    const fits = (value: Exact): boolean => isWhole(value) && fromLeast(value) >= 0 && fromEnd(value) < 0;
    ajv.addFormat(`int${bits}`, { type: 'number', validate: (data: number) => fits(exact(data)) });
  }
}
