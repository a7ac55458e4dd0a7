import { setTimeout as sleep } from 'node:timers/promises';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { MINUTE_MS } from '@/policy/time';

// However many jobs are added, the next timer is asked for only this often.
const LOOK_MS = 100;

// The queue's index starts with the priority, and lanes' timers have 0.
const NEXT_TIMER = `
  select (extract(epoch from min(run_at) - now()) * 1000)::float8 as "inMs"
  from ${QUEUE_SCHEMA}._private_jobs where is_available and priority = 0`;

/**
 * graphile-worker finds a timer only by polling. This rings when the next one is due, so that an idle worker can poll
 * rarely and still retry on time. Call the returned function whenever a job has been added.
 */
export function watchTimers(ctx: Context, ring: () => void, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  let [looking, again] = [false, false];

  async function look(): Promise<void> {
    again = true;
    if (looking) return;
    looking = true;
    while (again && !signal.aborted) {
      again = false;
      // The poll makes up for a look that fails.
      const [next] = await ctx.db.sql<{ inMs: number | null }>(NEXT_TIMER).catch(() => []);
      const inMs = Math.min(Math.ceil(next?.inMs ?? Infinity), MINUTE_MS);
      clearTimeout(timer);
      timer = setTimeout(() => signal.aborted || (ring(), void look()), inMs).unref();
      await sleep(LOOK_MS, null, { ref: false });
    }
    looking = false;
  }

  return () => void look();
}
