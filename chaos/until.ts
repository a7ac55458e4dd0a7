import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 100;

/** False if `limitMs` passed first. It is for the checks to say what that means. */
export async function until(limitMs: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(POLL_MS)) {
    if (await holds()) return true;
  }
  return false;
}
