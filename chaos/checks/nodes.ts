import { type Fault, groupBy, type Ledger } from '../ledger';
import { type Check, count, longest, nameOf } from './check';
import { describe, QUICK_MS } from './outages';

type Outage = { fault: Fault } & NonNullable<Fault['node']>;

const outagesOf = ({ faults }: Ledger): Outage[] =>
  faults.flatMap((fault) => (fault.node ? { fault, ...fault.node } : []));

export function refusesForLostNode(ledger: Ledger): Check {
  const outages = outagesOf(ledger);
  const publishes = outages.flatMap(({ own }) => own);
  const slowestMs = longest(publishes.map(({ startedAt, endedAt }) => endedAt - startedAt));
  return {
    claim: `With a node down, a publish for one of its applications gets a 503 within ${QUICK_MS / 1000} s`,
    figures: `${count(publishes.length)} publishes in ${outages.length} outages, the slowest in ${count(slowestMs)} ms`,
    violations: [
      ...outages
        .filter(({ own }) => own.length === 0)
        .map(({ fault }) => `nothing was refused during ${nameOf(fault)}`),
      ...publishes
        .filter(({ status, startedAt, endedAt }) => status !== 503 || endedAt - startedAt > QUICK_MS)
        .map(describe),
    ],
  };
}

/** Of each endpoint elsewhere that was published to in the outage's first half, one such message must arrive before its end. */
export function othersGoOn(ledger: Ledger): Check {
  let [accepted, served] = [0, 0];
  const violations = outagesOf(ledger).flatMap(({ fault, from, until, endpoints: lost, others }) => {
    const owed = ledger.accepted
      .filter(({ at }) => at >= from && at < (from + until) / 2)
      .flatMap(({ n, endpoints }) => endpoints.map((endpoint) => ({ n, endpoint })))
      .filter(({ endpoint }) => !lost.includes(endpoint) && !ledger.terms[endpoint]?.drops);
    const arrived = new Set(
      ledger.arrivals.filter(({ at }) => at < until).map(({ n, endpoint }) => `${n} ${endpoint}`),
    );
    const byEndpoint = [...groupBy(owed, ({ endpoint }) => endpoint)];
    const stalled = byEndpoint.filter(([endpoint, debts]) => !debts.some(({ n }) => arrived.has(`${n} ${endpoint}`)));
    accepted += others.filter(({ status }) => status === 202).length;
    served += byEndpoint.length - stalled.length;
    return [
      ...(owed.length === 0 ? [`nothing was accepted during ${nameOf(fault)}`] : []),
      ...others.filter(({ status }) => status !== 202).map(describe),
      ...stalled.map(([endpoint]) => `${endpoint} got nothing new during ${nameOf(fault)}`),
    ];
  });
  return {
    claim: 'With a node down, the other nodes’ applications are published to and served',
    figures: `${count(accepted)} publishes accepted, and ${served} endpoints served`,
    violations,
  };
}
