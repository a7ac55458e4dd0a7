import { existsSync, readFileSync } from 'node:fs';
import { createContext, Script } from 'node:vm';

const SCHEDULER_FILE = '/proc/thread-self/schedstat';

/** Only Linux says how long one thread has had the processor. Elsewhere the wall's time stands for that. */
export const COUNTS_PROCESSOR = existsSync(SCHEDULER_FILE);

const usedMs = (): number =>
  COUNTS_PROCESSOR ? parseInt(readFileSync(SCHEDULER_FILE, 'latin1')) / 1e6 : performance.now();

// So that one try is enough on a quiet machine.
const SPARE = 1.25;
const MOST_GROWTH = 8;

const [context, call] = [createContext(), new Script('work()')];

/**
 * Null if `work` needs more of the processor than `limitMs`, or runs out of stack. Only a timeout ends a regular
 * expression in mid-match, and that goes by the wall. So work that mostly waited for a core starts again with more.
 */
export function within<Result>(limitMs: number, work: () => Result): Result | null {
  context.work = work;
  for (let wallMs = limitMs * SPARE; ;) {
    const before = usedMs();
    try {
      return call.runInContext(context, { timeout: Math.ceil(wallMs) }) as Result;
    } catch (error) {
      if (error instanceof RangeError) return null;
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    }
    const hadMs = usedMs() - before;
    if (hadMs >= limitMs) return null;
    wallMs *= Math.min(MOST_GROWTH, (limitMs * SPARE) / hadMs);
  }
}
