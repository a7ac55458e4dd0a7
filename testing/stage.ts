import { getRequestListener } from '@hono/node-server';
import { createApi } from '@/api/app';
import { listenOn } from '@/cli/http-server';
import { MovedClock } from '@/lib/base/clock';
import type { Context } from '@/lib/context';
import { warningsOf } from '@/lib/engine/publish/validation/warnings';
import { DURATION_FORM, type Instant, MINUTE_MS, parseDuration } from '@/policy/time';
import { advance, settle } from '@/worker/move-clock';
import { startWorker, type Worker } from '@/worker/start';

/** The API on loopback and a worker, under a clock that stands still. Teslim's own tests and `startTeslim` both run on one. */
export type Stage = {
  url: string;
  /** Those that `settle` and `advance` wait for. */
  workers: Worker[];
  settle(): Promise<Instant | null>;
  advance(duration: string | number): Promise<void>;
  stopWorkers(graceMs?: number): Promise<unknown>;
  close(): Promise<void>;
};

/** On a whole minute, so that the breaker's buckets fall where they do in a simulation. */
export function stillClock(): MovedClock {
  return new MovedClock(Date.now() - (Date.now() % MINUTE_MS));
}

export function toMs(duration: string | number): number {
  const ms = typeof duration === 'number' ? duration : parseDuration(String(duration));
  if (ms !== null && ms >= 0 && ms < Infinity) return ms;
  throw new RangeError(`${duration} is no duration. Give milliseconds, or ${DURATION_FORM}.`);
}

export async function openStage(ctx: Context, clock: MovedClock): Promise<Stage> {
  const workers = [await startWorker(ctx)];
  const listening = await listenOn({ port: 0, host: '127.0.0.1' });
  listening.server.on('request', getRequestListener(createApi(ctx).fetch, { overrideGlobalObjects: false }));
  const stopWorkers = (graceMs = 0): Promise<unknown> =>
    Promise.all(workers.splice(0).map((worker) => worker.stop(graceMs)));
  return {
    url: listening.url,
    workers,
    settle: () => settle(ctx, workers),
    advance: async (duration) => advance(ctx, clock, workers, toMs(duration)),
    stopWorkers,
    async close() {
      await stopWorkers();
      await ctx.sender.close();
      await listening.close();
      await warningsOf(ctx).finish();
    },
  };
}
