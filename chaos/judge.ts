import { backlogsGo } from './checks/backlog';
import { type Check, count, type Limit, tally } from './checks/check';
import { clocksDoNoHarm } from './checks/clocks';
import { noFinalStateChanged, noneLost, nonePending } from './checks/deliveries';
import { duplicatesTraced } from './checks/duplicates';
import { othersGoOn, refusesForLostNode } from './checks/nodes';
import { plainAnswers, processesRecover, quickRefusals, refusesWhileUnwritable } from './checks/outages';
import { deliveriesResume, failoversHeal } from './checks/resumption';
import { newcomerShares } from './checks/sharing';
import { type FaultKind, type Ledger } from './ledger';

export type Size = { messages: number; faults: number; kinds: readonly FaultKind[]; limit: Limit };

/** A run that did too little proves nothing. A fault that touched nothing does not count. */
function bigEnough({ accepted, faults }: Ledger, size: Size): Check {
  const kinds = faults.filter(({ hits }) => hits > 0).map(({ kind }) => kind);
  const violations = size.kinds.filter((kind) => !kinds.includes(kind)).map((kind) => `no ${kind} touched anything`);
  if (accepted.length < size.messages) violations.push('too few messages were accepted');
  if (kinds.length < size.faults) violations.push('too few faults struck');
  return {
    claim: `At least ${count(size.messages)} messages and ${size.faults} faults, of ${size.kinds.length} kinds`,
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
    newcomerShares(ledger, size.limit),
    backlogsGo(ledger),
    ...deliveriesResume(ledger, size.limit),
    ...(size.kinds.includes('silent-failover') ? [failoversHeal(ledger, size.limit)] : []),
    ...(size.kinds.includes('skew-clock') ? [clocksDoNoHarm(ledger, size.limit)] : []),
    ...duplicatesTraced(ledger),
    quickRefusals(ledger),
    refusesWhileUnwritable(ledger),
    plainAnswers(ledger),
    processesRecover(ledger),
  ];
}

/** For a run on a Citus cluster, which times nothing but what happens while a node is down. */
export function judgeCitus(ledger: Ledger, size: Size): Check[] {
  return [
    bigEnough(ledger, size),
    noneLost(ledger),
    nonePending(ledger),
    noFinalStateChanged(ledger),
    ...duplicatesTraced(ledger),
    refusesForLostNode(ledger),
    othersGoOn(ledger),
    quickRefusals(ledger),
    plainAnswers(ledger),
    processesRecover(ledger),
  ];
}
