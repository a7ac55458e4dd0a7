import { TRUSTED_MS } from '@/lib/engine/lanes/peers';
import { type Instant, SECOND_MS } from '@/policy/time';
import { type Arrival, debtOf, type Fault, finishTimesOfDebts, groupBy, isAlone, type Ledger } from '../ledger';
import { type Check, type Limit, longest, nameOf, seconds } from './check';

const RESUME_MS = 60 * SECOND_MS;
export const TAKEOVER_MS = 5 * SECOND_MS;
export const FAILOVER_MS = 15 * SECOND_MS;
const HANGING_MS = 5 * SECOND_MS;

/** How long an endpoint or a process stood still after a fault. */
type Wait = { fault: Fault; who: string; waitMs: number };

/** Every endpoint that was owed something at a fault must get a request that `counts`, or be owed it no more. */
function waitsOfEndpoints(
  ledger: Ledger,
  faults: Fault[],
  counts: (request: Arrival, fault: Fault) => boolean,
): Wait[] {
  const finished = finishTimesOfDebts(ledger);
  const requests = groupBy(ledger.arrivals, ({ endpoint }) => endpoint);
  const debts = ledger.accepted.flatMap(({ n, at, endpoints }) =>
    endpoints.map((endpoint) => ({ endpoint, at, finishedAt: finished.get(debtOf({ n, endpoint })) ?? Infinity })),
  );
  return [...groupBy(debts, ({ endpoint }) => endpoint)].flatMap(([endpoint, owed]) =>
    faults.map((fault) => {
      let clearedAt: Instant = fault.struckAt;
      for (const { at, finishedAt } of owed) if (at <= fault.struckAt) clearedAt = Math.max(clearedAt, finishedAt);
      const next = requests.get(endpoint)?.find((request) => request.at > fault.struckAt && counts(request, fault));
      return { fault, who: endpoint, waitMs: Math.min(next?.at ?? Infinity, clearedAt) - fault.struckAt };
    }),
  );
}

function longestOf(waits: Wait[]): string {
  return seconds(longest(waits.map(({ waitMs }) => waitMs)));
}

function past(limitMs: number, waits: Wait[]): string[] {
  return waits
    .filter(({ waitMs }) => waitMs > limitMs)
    .map(({ fault, who, waitMs }) => `${who} waited ${seconds(waitMs)} after ${nameOf(fault)}`);
}

export function deliveriesResume(ledger: Ledger, limit: Limit): Check[] {
  const deaths = ledger.faults.filter(({ kind }) => kind === 'kill-worker');
  // What the dead worker had already written may still arrive, and so may the last of one that died just before.
  const waits = waitsOfEndpoints(
    ledger,
    deaths,
    ({ pid, at }) => !deaths.some((death) => death.pid === pid && death.struckAt <= at),
  );

  const wasAtWork = ({ pid, struckAt }: Fault): boolean =>
    ledger.arrivals.some((request) => request.pid === pid && Math.abs(request.at - struckAt) < SECOND_MS);
  const lone = deaths.filter((death) => isAlone(death, TAKEOVER_MS, ledger) && wasAtWork(death));
  const loneWaits = waits.filter(({ fault }) => lone.includes(fault));
  return [
    {
      claim: `Deliveries resume within ${RESUME_MS / SECOND_MS} s of a worker's death, whatever else goes on`,
      figures: `${deaths.length} deaths, and the longest that any endpoint waited was ${longestOf(waits)}`,
      violations: past(RESUME_MS, waits),
    },
    {
      claim: `With no other fault, a dead worker's endpoints are served again within ${limit(TAKEOVER_MS) / SECOND_MS} s`,
      figures: `${lone.length} deaths, and the longest that any endpoint waited was ${longestOf(loneWaits)}`,
      violations: lone.length > 0 ? past(limit(TAKEOVER_MS), loneWaits) : ['no busy worker died with no other fault'],
    },
  ];
}

/** A web process works again at the first 202 that no refusal follows. A publish that hangs on counts until it ends. */
function waitOfWeb({ publishes }: Ledger, fault: Fault, pid: number): Wait {
  const own = publishes.filter(
    (publish) => publish.pid === pid && publish.endedAt > fault.struckAt && publish.startedAt < fault.endedAt,
  );
  const troubled = own.filter(({ status, startedAt }) => status !== 202 || startedAt <= fault.struckAt);
  const since = longest([fault.struckAt, ...troubled.map(({ endedAt }) => endedAt)]);
  const next = own.find(({ status, endedAt }) => status === 202 && endedAt > since);
  const slow = own.filter(({ startedAt, endedAt }) => endedAt - startedAt > HANGING_MS).map(({ endedAt }) => endedAt);
  return { fault, who: `web ${pid}`, waitMs: longest([next?.endedAt ?? Infinity, ...slow]) - fault.struckAt };
}

/** A worker works again once it has sent a message that was accepted after the fault, and that has been recorded. */
function waitOfWorker(ledger: Ledger, finished: Map<string, Instant | undefined>, fault: Fault, pid: number): Wait {
  const newer = new Set(ledger.accepted.filter(({ at }) => at > fault.struckAt + SECOND_MS).map(({ n }) => n));
  const recordedAt = ledger.arrivals
    .filter((request) => request.pid === pid && newer.has(request.n))
    .reduce(
      (first, request) => Math.min(first, Math.max(request.at, finished.get(debtOf(request)) ?? Infinity)),
      Infinity,
    );
  return { fault, who: `worker ${pid}`, waitMs: recordedAt - fault.struckAt };
}

export function failoversHeal(ledger: Ledger, limit: Limit): Check {
  const failovers = ledger.faults.filter(({ kind }) => kind === 'silent-failover');
  const finished = finishTimesOfDebts(ledger);
  const waitsOf = (role: string, waitOf: (fault: Fault, pid: number) => Wait): Wait[] =>
    failovers.flatMap((fault) =>
      (fault.survivors ?? []).filter((each) => each.role === role).map(({ pid }) => waitOf(fault, pid)),
    );
  const webs = waitsOf('web', (fault, pid) => waitOfWeb(ledger, fault, pid));
  const workers = waitsOf('worker', (fault, pid) => waitOfWorker(ledger, finished, fault, pid));
  // For a moment, a worker that has lost its database goes on sending what it had read.
  const endpoints = waitsOfEndpoints(ledger, failovers, ({ at }, { struckAt }) => at > struckAt + TRUSTED_MS);
  return {
    claim: `After a silent failover, web and workers work again within ${limit(FAILOVER_MS) / SECOND_MS} s`,
    figures: `${failovers.length} failovers. The slowest web process took ${longestOf(webs)}, worker ${longestOf(workers)} and endpoint ${longestOf(endpoints)}`,
    violations: past(limit(FAILOVER_MS), [...webs, ...workers, ...endpoints]),
  };
}
