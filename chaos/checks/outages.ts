import { type Instant, SECOND_MS } from '@/policy/time';
import type { Fault, Ledger, Publish } from '../ledger';
import { type Check, count, longest, nameOf, seconds, tally, timeOf } from './check';

// A request waits 3 s for a connection at most. The rest is room for a loaded machine.
export const QUICK_MS = 5 * SECOND_MS;

export function describe({ pid, startedAt, endedAt, status }: Publish): string {
  return `a publish to ${pid} at ${timeOf(startedAt)} got ${status ?? 'no answer'} after ${seconds(endedAt - startedAt)}`;
}

export function quickRefusals({ faults, publishes }: Ledger): Check {
  const outages = faults.flatMap(({ down }) => down ?? []);
  const during = publishes.flatMap((publish) => {
    const outage = outages.find(({ from, until }) => publish.startedAt >= from && publish.startedAt < until);
    // One that was still under way when the server came back may be accepted.
    return outage &&
      (publish.status !== 202 || publish.endedAt < outage.until || publish.startedAt + QUICK_MS < outage.until)
      ? publish
      : [];
  });
  const violations = during
    .filter(({ status, startedAt, endedAt }) => status !== 503 || endedAt - startedAt > QUICK_MS)
    .map(describe);
  if (during.length === 0) violations.push('nothing was published while the database was down');
  const slowestMs = longest(during.map(({ startedAt, endedAt }) => endedAt - startedAt));
  return {
    claim: `With the database down, a publish gets a 503 within ${QUICK_MS / SECOND_MS} s`,
    figures: `${count(during.length)} publishes in ${outages.length} outages, the slowest in ${count(slowestMs)} ms`,
    violations,
  };
}

/**
 * A full disk still has room inside pages that the tables already own, so a write that fits there may succeed.
 * A publish that was stored before the fault, and whose answer was lost, needs no write when it is repeated.
 */
export function refusesWhileUnwritable({ faults, publishes }: Ledger): Check {
  const spells = faults.flatMap((fault) => {
    if (!fault.unwritable) return [];
    const { from, until, probes } = fault.unwritable;
    const during = publishes.filter(
      ({ startedAt, endedAt, storedAt = from }) => startedAt >= from && endedAt <= until && storedAt >= from,
    );
    return { fault, answers: [...probes, ...during.map(({ pid, status }) => ({ pid, asked: 'publish', status }))] };
  });
  const violations = spells.flatMap(({ fault, answers }) => {
    const wrong = answers
      .filter(({ status }) => status !== 503)
      .filter(({ asked, status }) => !(fault.kind === 'full-disk' && asked !== 'ready' && status && status < 300))
      .map(({ pid, asked, status }) => `× ${status ?? 'no answer'} to ${asked} from ${pid}`);
    const unmet = ['ready', 'publish'].filter(
      (kind) => !answers.some(({ asked, status }) => asked === kind && status === 503),
    );
    return [
      ...(wrong.length > 0 ? [`during ${nameOf(fault)}: ${tally(wrong)}`] : []),
      ...unmet.map((kind) => `during ${nameOf(fault)}, no ${kind} was refused`),
    ];
  });
  const answers = spells.flatMap(({ answers }) => answers.map(({ asked, status }) => `× ${status} to ${asked}`));
  return {
    claim: 'With a full disk or a read-only server, /ready and writes get a 503',
    figures: `${spells.length} faults: ${tally(answers)}`,
    violations,
  };
}

/** Whether the fault had told that process to end by then. */
function ends({ kind, pid: struck, struckAt }: Fault, pid: number, by: Instant): boolean {
  return /^(kill|term)-/.test(kind) && struck === pid && struckAt <= by;
}

export function plainAnswers({ faults, publishes }: Ledger): Check {
  const cutOff = ({ pid, status, endedAt }: Publish): boolean =>
    status === null && faults.some((fault) => ends(fault, pid, endedAt));
  return {
    claim: 'Every publish gets a 202 or a 503, unless its process was ended',
    figures: tally(publishes.map(({ status }) => (status ? `× ${status}` : 'unanswered'))),
    violations: publishes
      .filter((publish) => publish.status !== 202 && publish.status !== 503 && !cutOff(publish))
      .map(describe),
  };
}

export function processesRecover({ faults, exits }: Ledger): Check {
  const recoveries = faults.flatMap((fault) => (fault.survivors ?? []).map((survivor) => ({ ...survivor, fault })));
  const stuck = recoveries
    .filter(({ recoveredAt }) => recoveredAt === null)
    .map(({ pid, fault }) => `${pid} did not recover from ${nameOf(fault)}`);
  const fallen = exits.flatMap(({ pid, at, code }) => {
    const ender = faults.find((fault) => ends(fault, pid, at));
    if (!ender) return `${pid} ended by itself at ${timeOf(at)}, with code ${code}`;
    return ender.kind.startsWith('term') && code !== 0 ? `${nameOf(ender)} ended it with code ${code}` : [];
  });
  const slowestMs = longest(recoveries.map(({ recoveredAt, fault }) => (recoveredAt ?? Infinity) - fault.endedAt));
  return {
    claim: 'Every process recovers by itself, and none ends unasked',
    figures: `${recoveries.length} recoveries, the slowest ${seconds(slowestMs)} after the database was back`,
    violations: [...stuck, ...fallen],
  };
}
