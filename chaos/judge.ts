import { type Check, count, tally } from './checks/check';
import { noFinalStateChanged, noneLost, nonePending } from './checks/deliveries';
import { duplicatesTraced } from './checks/duplicates';
import { plainAnswers, processesRecover, quickRefusals } from './checks/outages';
import { deliveriesResume } from './checks/resumption';
import { FAULT_KINDS, type Ledger } from './ledger';

export type Size = { messages: number; faults: number };

/** A run that did too little proves nothing. A fault that touched nothing does not count. */
function bigEnough({ accepted, faults }: Ledger, size: Size): Check {
  const kinds = faults.filter(({ hits }) => hits > 0).map(({ kind }) => kind);
  const violations = FAULT_KINDS.filter((kind) => !kinds.includes(kind)).map((kind) => `no ${kind} touched anything`);
  if (accepted.length < size.messages) violations.push('too few messages were accepted');
  if (kinds.length < size.faults) violations.push('too few faults struck');
  return {
    claim: `At least ${count(size.messages)} messages and ${size.faults} faults, of every kind`,
    figures: `${count(accepted.length)} messages and ${kinds.length} faults: ${tally(kinds)}`,
    violations,
  };
}

/** It reads nothing but its arguments. */
export function judge(ledger: Ledger, size: Size): Check[] {
  return [
    bigEnough(ledger, size),
    noneLost(ledger),
    nonePending(ledger),
    noFinalStateChanged(ledger),
    deliveriesResume(ledger),
    ...duplicatesTraced(ledger),
    quickRefusals(ledger),
    plainAnswers(ledger),
    processesRecover(ledger),
  ];
}
