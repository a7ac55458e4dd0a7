import type { Context } from '@/lib/context';
import { newId } from '@/lib/ids';
import { addJobs, type Job, TASK_NAMES } from '@/lib/jobs/add-jobs';
import { nearbyWorkers } from '@/lib/lanes/nearby-workers';
import { publishOutbox } from '@/lib/messages/outbox';
import { adoptRetention } from '@/lib/retention/setting';
import { hasOutdatedKey, outdatedKey } from '@/lib/secrets/current-key';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { Dispatcher } from './lanes/dispatcher';
import { startQueue, type Tasks } from './queue';
import { findNeglectedLanes, report, signOff, SWEEP_MS } from './sweeper';
import { runAlerts } from './tasks/alerts';
import { runPurge } from './tasks/purge';
import { runRecover } from './tasks/recover';
import { runRetention } from './tasks/retention';

// Longer than any preset's timeout, and inside the 30 s that Kubernetes allows by default.
const GRACE_MS = 20 * SECOND_MS;

export type Worker = {
  lanes: Dispatcher;
  /** Does at once what the sweeper does every few seconds. */
  sweep(): Promise<void>;
  /** Takes no more work, lets requests finish for `graceMs`, and hands its lanes back. */
  stop(graceMs?: number): Promise<void>;
};

/** Runs never overlap. The returned function ends them, and waits for the last. */
function repeat(ctx: Context, intervalMs: number, name: string, work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  const timer = setInterval(() => {
    running ??= work()
      .catch((err: unknown) => ctx.log.warn({ err }, `Could not ${name}`))
      .finally(() => (running = null));
  }, intervalMs);
  return async () => {
    clearInterval(timer);
    await running;
  };
}

export async function startWorker(ctx: Context): Promise<Worker> {
  await adoptRetention(ctx);
  const id = newId('wrk', ctx.clock.now());
  const lanes = new Dispatcher(ctx, id);
  const tasks: Tasks = {
    wake: (payload) => payload.lanes.forEach((key) => lanes.wake(key)),
    outbox: () => publishOutbox(ctx),
    alerts: (payload) => runAlerts(ctx, payload),
    recover: (payload) => runRecover(ctx, payload),
    purge: () => runPurge(ctx),
    retention: () => runRetention(ctx),
  };
  const queue = startQueue(ctx, tasks, (endpointId) => lanes.heed(endpointId));

  async function sweep(): Promise<void> {
    if (await hasOutdatedKey(ctx)) {
      // It would hold on to endpoints whose secrets it cannot read, and keep the other workers from them.
      ctx.log.error(`This worker is standing down. ${outdatedKey().message}`);
      void stop();
      return;
    }
    await report(ctx, id, queue.poolId);
    for (const key of await findNeglectedLanes(ctx)) lanes.wake(key);
  }

  // These finish what a lost job has left undone. Their keys keep several workers from adding them twice over.
  function addChores(): Promise<void> {
    const chores = TASK_NAMES.filter((task) => task !== 'wake');
    return addJobs(
      ctx.db.sql,
      chores.map((task): Job => ({ task, payload: {}, key: `chore ${task}` })),
    );
  }

  const stopRenewing = repeat(ctx, SECOND_MS, 'renew the leases', () => lanes.renew());
  const stopSweeping = repeat(ctx, SWEEP_MS, 'sweep', sweep);
  const stopChores = repeat(ctx, MINUTE_MS, 'add the chores', addChores);

  async function shutDown(graceMs: number): Promise<void> {
    nearbyWorkers(ctx).delete(lanes);
    lanes.stopSending(graceMs);
    await Promise.all([stopSweeping(), stopChores(), queue.stop()]);
    await lanes.untilIdle();
    await stopRenewing();
    // Without a database there is nothing to hand back: the leases run out, and a sweeper finds the lanes.
    await Promise.all([lanes.handBack(), signOff(ctx, id)]).catch((err: unknown) =>
      ctx.log.warn({ err }, 'Could not sign off'),
    );
  }
  let stopping: Promise<void> | undefined;
  const stop = (graceMs = GRACE_MS): Promise<void> => (stopping ??= shutDown(graceMs));

  await sweep();
  await addChores();
  nearbyWorkers(ctx).add(lanes);
  return { lanes, sweep, stop };
}
