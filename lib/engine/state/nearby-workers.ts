import type { LaneKey } from '@/lib/base/jobs/add-jobs';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';

export type NearbyWorker = {
  readonly hasRoom: boolean;
  readonly alone: boolean;
  wake(lane: LaneKey, how: { live: boolean }): void;
};

// With more, the process is busy: a job then costs little for each lane, and lets any other workers share them.
export const FEW_LANES = 8;

/** The worker of this very process, where there is one. */
export const nearbyWorkers = perContext(() => new Set<NearbyWorker>());

/**
 * A worker that can be told of these lanes once their work is committed, which spares a job and two commits.
 * If the process dies in between, that is a lost job like any other, and the sweeper finds the lanes.
 */
export function nearbyWorkerFor(ctx: Context, lanes: LaneKey[]): NearbyWorker | undefined {
  return [...nearbyWorkers(ctx)].find(({ hasRoom, alone }) => hasRoom && (alone || lanes.length <= FEW_LANES));
}
