import { visit } from 'jsonc-parser';

/** A number as `sign × 0.digits × 10^exponent`. Its digits neither start nor end with a zero. */
export class Decimal {
  readonly sign: number;
  readonly digits: string;
  readonly exponent: number;

  constructor(readonly literal: string) {
    const [, minus, whole = '', fraction = '', power = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(literal) ?? [];
    const all = whole + fraction;
    const start = all.search(/[1-9]/);
    let end = all.length;
    while (all[end - 1] === '0') end--;
    this.sign = start < 0 ? 0 : minus ? -1 : 1;
    this.digits = start < 0 ? '' : all.slice(start, end);
    this.exponent = start < 0 ? 0 : whole.length - start + Number(power);
  }

  /** The same for every spelling of one value. */
  toString(): string {
    return `${this.sign < 0 ? '-' : ''}0.${this.digits}e${this.exponent}`;
  }
}

/** A number is a `Decimal` only if a double would round it, so the two kinds are never equal. */
export type Scalar = null | boolean | string | number | Decimal;
export type Json = Scalar | Json[] | Fields;
export type Fields = { [name: string]: Json };

export const isNumber = (value: unknown): value is number | Decimal =>
  typeof value === 'number' || value instanceof Decimal;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Decimal);

export const orderOf = <T extends string | number>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

function compareDecimals(a: Decimal, b: Decimal): number {
  return orderOf(a.sign, b.sign) || a.sign * (orderOf(a.exponent, b.exponent) || orderOf(a.digits, b.digits));
}

/** Gives a function that says whether a number is below (negative), at or above `bound`. */
export function comparerTo(bound: number | Decimal): (value: number | Decimal) => number {
  const exact = bound instanceof Decimal ? bound : new Decimal(String(bound));
  const nearest = Number(String(bound));
  // No other double lies between a bound and the one nearest to it.
  const atNearest = Number.isFinite(nearest) ? compareDecimals(new Decimal(String(nearest)), exact) : 0;
  return (value) => (value instanceof Decimal ? compareDecimals(value, exact) : orderOf(value, nearest) || atNearest);
}

function numberOf(literal: string): number | Decimal {
  const double = Number(literal);
  if (literal === String(double)) return double;
  const exact = new Decimal(literal);
  return Number.isFinite(double) && compareDecimals(exact, new Decimal(String(double))) === 0 ? double : exact;
}

/** Reads valid JSON token by token. Of a name that comes twice the last holds, and `onRepeat` is told its path. */
export function readTokens(text: string, onRepeat?: (path: (string | number)[]) => void): Json {
  const top: Json[] = [];
  const open: (Json[] | Fields)[] = [top];
  let name = '';
  function add(value: Json): void {
    const holder = open.at(-1) ?? top;
    if (Array.isArray(holder)) holder.push(value);
    else holder[name] = value;
  }
  function begin(holder: Json[] | Fields): void {
    add(holder);
    open.push(holder);
  }
  visit(text, {
    // Without a prototype, `__proto__` is a name like any other.
    onObjectBegin: () => begin(Object.create(null) as Fields),
    onArrayBegin: () => begin([]),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(next, _offset, _length, _line, _column, pathOf) {
      name = next;
      if (onRepeat && Object.hasOwn(open.at(-1) ?? top, name)) onRepeat([...pathOf(), name]);
    },
    onLiteralValue: (value: Scalar, offset, length) =>
      add(typeof value === 'number' ? numberOf(text.slice(offset, offset + length)) : value),
  });
  return top[0] ?? null;
}

// A double holds any 15 digits. Text inside a string may look like more, which costs only time.
const MAY_BE_ROUNDED = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]{0,14}[eE])/;

/** Reads valid JSON, and rounds no number. */
export function readExactly(text: string): Json {
  return MAY_BE_ROUNDED.test(text) ? readTokens(text) : (JSON.parse(text) as Json);
}
