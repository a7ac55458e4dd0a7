import type { Instant } from '@/policy/time';
import { type Arrival, debtOf, type Fault, finishTimesOfDebts, groupBy, type Ledger, succeededInTime } from '../ledger';
import { type Check, count, tally, timeOf } from './check';

/** A request that follows a success answered in time, and the latest such success. */
type Duplicate = { success: Arrival; repeat: Arrival };

function findDuplicates(ledger: Ledger): Duplicate[] {
  const duplicates: Duplicate[] = [];
  for (const requests of groupBy(ledger.arrivals, debtOf).values()) {
    let success: Arrival | undefined;
    for (const request of requests) {
      if (success) duplicates.push({ success, repeat: request });
      if (succeededInTime(request, ledger)) success = request;
    }
  }
  return duplicates;
}

/**
 * Some fault is always near in time, so nearness would excuse anything. This one must have kept the very worker that
 * got the success from recording it. Lost connections and jobs excuse nothing, since a worker repeats the commit.
 */
function explains(fault: Fault, { success, repeat }: Duplicate, recordedAt: Instant, ledger: Ledger): boolean {
  if (fault.struckAt > Math.min(recordedAt, repeat.at)) return false;
  switch (fault.kind) {
    case 'kill-worker':
      return fault.pid === success.pid;
    case 'freeze-worker': {
      // A request that was about to leave goes out at the thaw, and may then be either of the two.
      const lateUntil = fault.endedAt + (ledger.terms[success.endpoint]?.timeoutMs ?? 0);
      return [success, repeat].some(({ pid, at }) => pid === fault.pid && at <= lateUntil);
    }
    case 'crash-postgres':
    case 'full-disk':
    case 'read-only':
    case 'silent-failover':
      return (
        success.at <= fault.endedAt && !ledger.exits.some(({ pid, at }) => pid === success.pid && at < fault.struckAt)
      );
    case 'crash-node':
      return success.at <= fault.endedAt && (fault.node?.endpoints.includes(success.endpoint) ?? false);
    default:
      return false;
  }
}

function describe({ success, repeat }: Duplicate): string {
  return `${debtOf(success)} succeeded from ${success.pid} at ${timeOf(success.at)}, and came again from ${repeat.pid} at ${timeOf(repeat.at)}`;
}

export function duplicatesTraced(ledger: Ledger): Check[] {
  const recorded = finishTimesOfDebts(ledger);
  const traced = findDuplicates(ledger).map((duplicate) => {
    const recordedAt = recorded.get(debtOf(duplicate.success)) ?? Infinity;
    return { ...duplicate, cause: ledger.faults.find((fault) => explains(fault, duplicate, recordedAt, ledger)) };
  });
  const untraced = traced.filter(({ cause }) => !cause);
  const causes = tally(traced.map(({ cause }) => (cause ? `by ${cause.kind}` : 'untraced')));

  const stops = new Map(ledger.faults.filter(({ kind }) => kind === 'term-worker').map((fault) => [fault.pid, fault]));
  const underWay = ledger.arrivals.filter(
    ({ pid, answer }) => answer && answer.at >= (stops.get(pid)?.struckAt ?? Infinity),
  );
  const afterStops = untraced.filter(
    ({ success, repeat }) => repeat.at >= (stops.get(success.pid)?.struckAt ?? Infinity),
  );
  return [
    {
      claim: 'Each duplicate traces to a fault that struck before its success was recorded',
      figures: `${count(traced.length)} duplicates in ${count(ledger.arrivals.length)} requests: ${causes}`,
      violations: untraced.map(describe),
    },
    {
      claim: 'SIGTERM causes no duplicate',
      figures: `${afterStops.length} from ${stops.size} workers, which had ${count(underWay.length)} requests answered after the signal`,
      violations: afterStops.map(describe),
    },
  ];
}
