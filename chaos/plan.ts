import { DAY_MS, HOUR_MS, SECOND_MS } from '@/policy/time';
import type { Role } from './cluster';
import { type ClockFault, MIXED_FAULTS } from './ledger';

/** `whom` and `howLong` are from 0 to 1. Each kind of fault reads them in its own way. */
export type Step = { kind: (typeof MIXED_FAULTS)[number]; whom: number; howLong: number };

export type ClockStep = { kind: ClockFault; role: Role; shiftMs: number };

/** A fault whose effect is timed, so no other may go on beside it. */
export type LoneStep = { kind: 'kill-worker' } | { kind: 'silent-failover' } | ClockStep;

export const CLOCK_STEPS: ClockStep[] = [
  { kind: 'skew-clock', role: 'web', shiftMs: 20 * SECOND_MS },
  { kind: 'jump-clock', role: 'worker', shiftMs: 40 * DAY_MS },
  { kind: 'skew-clock', role: 'worker', shiftMs: 40 * DAY_MS },
  { kind: 'jump-clock', role: 'worker', shiftMs: HOUR_MS },
  { kind: 'skew-clock', role: 'worker', shiftMs: -HOUR_MS },
  { kind: 'jump-clock', role: 'web', shiftMs: 20 * SECOND_MS },
];

/** Rounds of every kind that is mixed with others, each round in an order of its own. */
export function planFaults(rounds: number, random: () => number): Step[] {
  return Array.from({ length: rounds }).flatMap(() =>
    MIXED_FAULTS.map((kind) => ({ place: random(), step: { kind, whom: random(), howLong: random() } }))
      .sort((a, b) => a.place - b.place)
      .map(({ step }) => step),
  );
}
