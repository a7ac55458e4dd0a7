'use client';

import { useFormatter } from 'next-intl';
import type { CountOut } from '@/api/schemas/insights';

/** Writes a count that may have stopped early: "10,000+" or, with an estimate, "≈ 120,000". */
export function useCount(): (count: CountOut) => string {
  const format = useFormatter();
  return ({ count, exact, estimate }) =>
    estimate === undefined
      ? format.number(count) + (exact ? '' : '+')
      : `≈\u00a0${format.number(estimate, { maximumSignificantDigits: 2 })}`;
}

/** Writes a part of a whole, rounded down, and with the digits that keep a few failures from reading as none. */
export function useShare(): (part: number, whole: number) => string {
  const format = useFormatter();
  return (part, whole) => {
    if (whole === 0) return '–';
    const lesser = Math.min(part, whole - part);
    const maximumFractionDigits = lesser > 0 ? Math.max(1, Math.ceil(Math.log10(whole / lesser / 100))) : 0;
    const steps = 100 * 10 ** maximumFractionDigits;
    return format.number(Math.floor((steps * part) / whole) / steps, { style: 'percent', maximumFractionDigits });
  };
}

/** The same for a sentence: `count` picks its plural, and `shown` is the figure. */
export function useCountValues(): (count: CountOut) => { count: number; shown: string } {
  const write = useCount();
  return (count) => ({ count: count.count, shown: write(count) });
}
