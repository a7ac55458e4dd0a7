import { FAULT_KINDS, type FaultKind } from './ledger';

/** `whom` and `howLong` are from 0 to 1. Each kind of fault reads them in its own way. */
export type Step = { kind: FaultKind; whom: number; howLong: number };

/** Rounds of every kind once, each round in an order of its own. */
export function planFaults(rounds: number, random: () => number): Step[] {
  return Array.from({ length: rounds }).flatMap(() =>
    FAULT_KINDS.map((kind) => ({ place: random(), step: { kind, whom: random(), howLong: random() } }))
      .sort((a, b) => a.place - b.place)
      .map(({ step }) => step),
  );
}
