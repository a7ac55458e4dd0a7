import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { debtOf, type Fault, finishTimesOfDebts, groupBy, type Ledger } from '../ledger';
import { type Check, count, type Limit, longest, nameOf, seconds, timeOf } from './check';

// Well below the smallest shift, which a delivery would wait out in full.
const PROMPT_MS = 10 * SECOND_MS;
// Receivers refuse a signature that is a few minutes off. A frozen worker's is as old as the freeze.
const STAMP_MS = MINUTE_MS;

/** That nothing is deleted or sent twice is for the other checks to say. */
export function clocksDoNoHarm(ledger: Ledger, limit: Limit): Check {
  const shifts = ledger.faults.filter(({ shift }) => shift);
  const finished = finishTimesOfDebts(ledger);
  const requests = groupBy(ledger.arrivals, debtOf);
  const describe = (fault: Fault): string => `${nameOf(fault)}, by ${seconds(fault.shift?.ms ?? 0)}`;

  const waits = shifts.flatMap((fault) =>
    ledger.accepted
      .filter(({ at }) => at >= fault.struckAt && at <= fault.endedAt)
      .flatMap(({ n, at, endpoints }) =>
        endpoints.map((endpoint) => {
          const debt = debtOf({ n, endpoint });
          return { fault, debt, waitMs: (requests.get(debt)?.[0]?.at ?? finished.get(debt) ?? Infinity) - at };
        }),
      ),
  );
  return {
    claim: `A wrong clock is warned of, misdates no signature, and delays no first attempt by ${limit(PROMPT_MS) / SECOND_MS} s`,
    figures: `${shifts.length} shifts, during which the slowest of ${count(waits.length)} first attempts waited ${seconds(longest(waits.map(({ waitMs }) => waitMs)))}`,
    violations: [
      ...shifts.filter(({ shift }) => !shift?.warned).map((fault) => `no warning of ${describe(fault)}`),
      ...waits
        .filter(({ waitMs }) => waitMs > limit(PROMPT_MS))
        .map(({ fault, debt, waitMs }) => `${debt} waited ${seconds(waitMs)} during ${describe(fault)}`),
      ...ledger.arrivals
        .filter(({ at, signedAt }) => !(Math.abs(at - signedAt) < STAMP_MS))
        .map((each) => `${debtOf(each)} at ${timeOf(each.at)} was dated ${seconds(each.signedAt - each.at)} ahead`),
    ],
  };
}
