'use client';

import { useFormatter } from 'next-intl';
import type { CountOut } from '@/api/schemas/insights';

/** Writes a count that may have stopped early: "10,000+". */
export function useCount(): (count: CountOut) => string {
  const format = useFormatter();
  return ({ count, exact }) => format.number(count) + (exact ? '' : '+');
}

/** Writes a part of a whole, rounded down so that one failure never reads as 100%. */
export function useShare(): (part: number, whole: number) => string {
  const format = useFormatter();
  return (part, whole) =>
    whole === 0
      ? '–'
      : format.number(Math.floor((1000 * part) / whole) / 1000, { style: 'percent', maximumFractionDigits: 1 });
}

/** The same for a sentence: `count` picks its plural, and `shown` is the figure. */
export function useCountValues(): (count: CountOut) => { count: number; shown: string } {
  const write = useCount();
  return (count) => ({ count: count.count, shown: write(count) });
}
