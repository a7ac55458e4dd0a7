import { randomBytes, randomInt } from 'node:crypto';

export function chance(share: number): boolean {
  return Math.random() < share;
}

export function oneOf<T>(choices: readonly T[]): T {
  return choices[randomInt(choices.length)] as T;
}

export function hex(digits: number): string {
  return randomBytes(digits / 2).toString('hex');
}

/** Mostly near `typical`, and now and then a few times that, as latencies are. */
export function around(typical: number): number {
  return Math.round(typical * (0.6 - 0.4 * Math.log(1 - Math.random())));
}
