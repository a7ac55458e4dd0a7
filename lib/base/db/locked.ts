import { setTimeout as sleep } from 'node:timers/promises';

/** Most locks are one commit's, and gone in a moment. One that lasts is not worth more than ten looks a second. */
export function lockedWaitMs(tries: number): number {
  return Math.min(2 ** tries, 100);
}

/** For work in a statement that many share, which passes over a locked row instead of keeping all the others waiting. */
export async function untilUnlocked<Result>(
  attempt: () => Promise<Result | 'locked'>,
  signal?: AbortSignal,
): Promise<Result> {
  for (let tries = 0; ; tries++) {
    const result = await attempt();
    if (result !== 'locked') return result;
    await sleep(lockedWaitMs(tries), undefined, { signal });
  }
}
