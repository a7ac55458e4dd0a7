import type { Instant } from '@/policy/time';
import type { Fault } from '../ledger';

/** A claim about a run, what was measured for it, and each case that breaks it. */
export type Check = { claim: string; figures: string; violations: string[] };

/** What a run allows for something that should take `ms` on a quiet machine. */
export type Limit = (ms: number) => number;

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** As the logs write it. */
export function timeOf(at: Instant): string {
  return new Date(at).toISOString().slice(11, 23);
}

export function nameOf({ kind, pid, struckAt }: Fault): string {
  return `${kind}${pid ? ` ${pid}` : ''} at ${timeOf(struckAt)}`;
}

export function longest(durationsMs: number[]): number {
  return durationsMs.reduce((most, ms) => Math.max(most, ms), 0);
}

/** Such as "3 succeeded, 1 dropped". */
export function tally(names: string[]): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const parts = [...counts].sort(([, a], [, b]) => b - a).map(([name, times]) => `${count(times)} ${name}`);
  return parts.join(', ') || 'none';
}
