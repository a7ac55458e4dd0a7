import { type Instant, SECOND_MS } from '@/policy/time';
import { finishTimes, groupBy, type Ledger } from '../ledger';
import { type Check, longest, nameOf, seconds } from './check';

const RESUME_MS = 60 * SECOND_MS;

/** For each death, every endpoint that was owed something must get a request from another worker, or be owed it no more. */
export function deliveriesResume(ledger: Ledger): Check {
  const finished = finishTimes(ledger);
  const requests = groupBy(ledger.arrivals, ({ endpoint }) => endpoint);
  const rows = groupBy(ledger.deliveries, ({ endpoint }) => endpoint);
  const deaths = ledger.faults.filter(({ kind }) => kind === 'kill-worker');

  const waits = deaths.flatMap((death) =>
    [...rows].map(([endpoint, deliveries]) => {
      let clearedAt: Instant = death.struckAt;
      for (const { id, createdAt } of deliveries) {
        if (createdAt <= death.struckAt) clearedAt = Math.max(clearedAt, finished.get(id) ?? Infinity);
      }
      // What the dead worker had already written may still arrive, and so may the last of one that died just before.
      const next = requests
        .get(endpoint)
        ?.find(
          ({ pid, at }) => at > death.struckAt && !deaths.some((other) => other.pid === pid && other.struckAt <= at),
        );
      return { death, endpoint, waitMs: Math.min(next?.at ?? Infinity, clearedAt) - death.struckAt };
    }),
  );
  return {
    claim: `Deliveries resume within ${RESUME_MS / SECOND_MS} s of a worker's death`,
    figures: `${deaths.length} deaths, and the longest that any endpoint waited was ${seconds(longest(waits.map(({ waitMs }) => waitMs)))}`,
    violations: waits
      .filter(({ waitMs }) => waitMs > RESUME_MS)
      .map(({ death, endpoint, waitMs }) => `${endpoint} waited ${seconds(waitMs)} after ${nameOf(death)}`),
  };
}
