import type { Context } from '@/lib/context';
import { HOUR_MS, type Instant, MINUTE_MS } from '@/policy/time';
import { advance, settle } from '@/worker/move-clock';
import { startWorker } from '@/worker/start';
import { chance } from './chance';
import type { FastForward } from './fast-forward';
import type { Story } from './story';
import { callAnyHook, publishBurst, publishUsual } from './traffic';

export const HISTORY_MS = 72 * HOUR_MS;

// Each step costs real time, so only the day that the charts open on is finely grained.
function stepAt(msAgo: number): number {
  if (msAgo > 24 * HOUR_MS) return HOUR_MS;
  return (msAgo > 3 * HOUR_MS ? 20 : 6) * MINUTE_MS;
}

/** From a third at night to all of it eight hours before the start, so that the story is the same at any time of day. */
function busyness(msAgo: number): number {
  return (2 + Math.cos((2 * Math.PI * (msAgo / HOUR_MS - 8)) / 24)) / 3;
}

/** Runs the real worker from the clock's time up to `end`, under the stories' traffic. */
export async function makeHistory(
  ctx: Context,
  clock: FastForward,
  stories: Story[],
  end: Instant,
  signal: AbortSignal,
): Promise<void> {
  const worker = await startWorker(ctx);
  try {
    for (let msAgo = end - clock.now(); msAgo > 0 && !signal.aborted; msAgo -= stepAt(msAgo)) {
      const stepMs = stepAt(msAgo);
      for (const story of stories) {
        const expected = (story.messagesPerHour * busyness(msAgo) * stepMs) / HOUR_MS;
        await publishUsual(ctx, story, Math.floor(expected * (0.7 + 0.6 * Math.random()) + Math.random()));
        for (const burst of story.bursts) {
          const aheadMs = msAgo - burst.hoursAgo * HOUR_MS;
          if (aheadMs >= 0 && aheadMs < stepMs) await publishBurst(ctx, story, burst);
        }
      }
      await settle(ctx, [worker]);
      for (const story of stories) if (chance(0.25)) await callAnyHook(ctx, story);
      await advance(ctx, clock, [worker], Math.max(0, end - Math.max(0, msAgo - stepMs) - clock.now()));
    }
  } finally {
    await worker.stop();
  }
}
