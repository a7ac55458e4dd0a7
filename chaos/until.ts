import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 100;

/** Gives up in silence after `limitMs`. It is for the checks to say what that means. */
export async function until(limitMs: number, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + limitMs;
  while (!(await holds()) && Date.now() < deadline) await sleep(POLL_MS);
}
