import { type Arrival, debtOf, type Delivery, groupBy, type Ledger, succeededInTime } from '../ledger';
import { type Check, count, tally } from './check';

/** Whether the endpoint's policy, and what its receiver saw, give a reason for this state. */
function isEarned({ state, endpoint }: Delivery, requests: Arrival[], ledger: Ledger): boolean {
  const terms = ledger.terms[endpoint];
  if (!terms) return false;
  switch (state) {
    case 'succeeded':
      return requests.some(({ answer }) => answer?.status === 200);
    case 'dead rejected':
      return requests.some(({ answer }) => answer?.status === terms.rejectedBy);
    case 'dead exhausted':
      return requests.filter((request) => !succeededInTime(request, ledger)).length >= terms.attempts;
    case 'skipped open':
    case 'skipped half-open':
      return terms.skips;
    case 'dropped':
      return terms.drops;
    default:
      return false;
  }
}

export function noneLost(ledger: Ledger): Check {
  const rows = groupBy(ledger.deliveries, debtOf);
  const requests = groupBy(ledger.arrivals, debtOf);
  const debts = ledger.accepted.flatMap(({ n, endpoints }) => endpoints.map((endpoint) => debtOf({ n, endpoint })));
  const violations = debts.flatMap((debt) => {
    const [delivery, ...others] = rows.get(debt) ?? [];
    const seen = requests.get(debt) ?? [];
    if (!delivery) return `${debt} has no delivery`;
    if (others.length > 0) return `${debt} has ${others.length + 1} deliveries`;
    if (seen.some(({ intact }) => !intact)) return `${debt} arrived with another payload`;
    if (delivery.state === 'pending' || isEarned(delivery, seen, ledger)) return [];
    return `${debt} is ${delivery.state}, but its receiver answered: ${tally(seen.map(({ answer }) => `× ${answer?.status ?? 'nothing'}`))}`;
  });
  const states = tally(debts.map((debt) => rows.get(debt)?.[0]?.state ?? 'missing'));
  return { claim: 'None lost', figures: `${count(debts.length)} deliveries: ${states}`, violations };
}

export function nonePending({ deliveries, outboxRows }: Ledger): Check {
  const pending = deliveries.filter(({ state }) => state === 'pending');
  const violations = pending.map(({ id, endpoint }) => `${id} to ${endpoint} is pending`);
  if (outboxRows > 0) violations.push(`${outboxRows} notices were never published`);
  const figures = `${count(pending.length)} of ${count(deliveries.length)} deliveries, notices included`;
  return { claim: 'None pending after healing', figures, violations };
}

export function noFinalStateChanged({ deliveries, endings }: Ledger): Check {
  const histories = groupBy(endings, ({ deliveryId }) => deliveryId);
  const last = new Map(deliveries.map(({ id, state }) => [id, state]));
  const violations = [...histories].flatMap(([id, history]) => {
    const states = [...history.map(({ state }) => state), last.get(id) ?? 'gone'];
    // A notice that is superseded while its request is out is cancelled, and may then succeed.
    const lateSuccess = states.join() === 'dead cancelled,succeeded,succeeded';
    return lateSuccess || (history.length === 1 && states[0] === states[1])
      ? []
      : `${id} was ${states.join(', then ')}`;
  });
  for (const { id, state } of deliveries) {
    if (state !== 'pending' && !histories.has(id)) violations.push(`${id} became ${state} unwatched`);
  }
  return { claim: 'No final state changed', figures: `${count(histories.size)} watched`, violations };
}
