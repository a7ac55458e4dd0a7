import { setTimeout as sleep } from 'node:timers/promises';
import { shardMap } from '@/lib/base/db/shard-map';
import { addJobs, type Job, TASK_NAMES } from '@/lib/base/jobs/add-jobs';
import { hasOutdatedKey, outdatedKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { Dispatcher, LAST_COMMIT_MS } from '@/lib/engine/lanes/dispatcher';
import { Heartbeat } from '@/lib/engine/lanes/heartbeat';
import { parseLaneNotice } from '@/lib/engine/lanes/ownership';
import { passOnIfFull, rebalancer } from '@/lib/engine/lanes/rebalance';
import { findNeglectedLanes, suspectAllLanes, SWEEP_MS } from '@/lib/engine/lanes/sweeper';
import { publishOutbox } from '@/lib/engine/publish/outbox';
import { nearbyWorkers } from '@/lib/engine/state/nearby-workers';
import type { Wake } from '@/lib/engine/state/wake';
import { adoptRetention } from '@/lib/retention/setting';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { Background } from './background';
import { startQueue, type Tasks } from './queue';
import { alertsTask } from './tasks/alerts';
import { runHasten } from './tasks/hasten';
import { recoverTask } from './tasks/recover';
import { runRetract } from './tasks/retract';
import { runPurge, runRetention, runUpgrade } from './tasks/upkeep';

// Longer than any preset's timeout, and inside the 30 s that Kubernetes allows by default.
const GRACE_MS = 20 * SECOND_MS;

const SOON_MS = 200;
const FIRST_LISTEN_MS = SECOND_MS;

export type Worker = {
  lanes: Dispatcher;
  background: Background;
  /** Does at once what the sweeper does every few seconds. */
  sweep(): Promise<void>;
  /** Takes no more work, lets requests finish for `graceMs`, and hands its lanes back. */
  stop(graceMs?: number): Promise<void>;
};

type Repeated = { now(): void; stop(): Promise<void> };

/** Runs never overlap: one that is asked for during another follows it. `stop` waits for the last. */
function repeat(ctx: Context, intervalMs: number, name: string, work: () => Promise<void>): Repeated {
  let [last, waiting, stopped] = [Promise.resolve(), false, false];
  function now(): void {
    if (waiting) return;
    waiting = true;
    last = last
      .then(() => {
        waiting = false;
        return stopped ? undefined : work();
      })
      .catch((err: unknown) => ctx.log.warn({ err }, `Could not ${name}`));
  }
  const timer = setInterval(now, intervalMs);
  return {
    now,
    stop() {
      stopped = true;
      clearInterval(timer);
      return last;
    },
  };
}

export async function startWorker(ctx: Context): Promise<Worker> {
  await adoptRetention(ctx);
  await shardMap(ctx.db);
  const heartbeat = new Heartbeat(ctx);
  const lanes = new Dispatcher(ctx, heartbeat);
  const background = new Background(ctx);
  const tasks: Tasks = {
    async wake({ lanes: keys, live }: Wake) {
      for (const key of keys) lanes.wake(key, { live });
      await passOnIfFull(ctx, lanes, heartbeat.peers, keys);
    },
    outbox: () => publishOutbox(ctx),
    alerts: alertsTask(ctx, background),
    recover: recoverTask(ctx, background),
    retract: () => runRetract(ctx, background),
    hasten: () => runHasten(ctx, background),
    purge: () => runPurge(ctx),
    retention: () => runRetention(ctx),
    upgrade: () => runUpgrade(ctx),
  };
  // Before any job is taken: a lane may name only a worker that has a row.
  await heartbeat.join();
  const listening = new AbortController();
  let started = false;
  const queue = startQueue(ctx, tasks, {
    onLaneNotice(payload) {
      const { workerId, lane } = parseLaneNotice(payload);
      if (workerId === heartbeat.id) lanes.wake(lane, { live: true, marked: true });
    },
    onListening: () => (started ? sweepAll() : listening.abort()),
  });

  async function sweep(): Promise<void> {
    if (await hasOutdatedKey(ctx)) {
      // It would hold on to endpoints whose secrets it cannot read, and keep the other workers from them.
      ctx.log.error(`This worker is standing down. ${outdatedKey().message}`);
      void stop();
      return;
    }
    const { keys, again } = await findNeglectedLanes(ctx, heartbeat.id);
    for (const key of keys) lanes.wake(key, { marked: true });
    if (again) setTimeout(sweeping.now, SOON_MS).unref();
  }

  function sweepAll(): void {
    suspectAllLanes(ctx);
    sweeping.now();
  }

  // These finish what a lost job has left undone. Their keys keep several workers from adding them twice over.
  function addChores(): Promise<void> {
    const chores = TASK_NAMES.filter((task) => task !== 'wake');
    return addJobs(
      ctx.db.sql,
      chores.map((task): Job => ({ task, payload: {}, key: `chore ${task}` })),
    );
  }

  const sweeping = repeat(ctx, SWEEP_MS, 'sweep', sweep);
  const chores = repeat(ctx, MINUTE_MS, 'add the chores', addChores);
  heartbeat.start({
    report: () => ({ lanes: lanes.hasRoom ? lanes.lanes.size : null, poolId: queue.poolId }),
    onBeat: rebalancer(lanes),
    onPeerGone: sweepAll,
    onLost: () => lanes.lanes.forEach((lane) => lanes.dispatch(lane, { type: 'lost' })),
  });

  async function shutDown(graceMs: number): Promise<void> {
    nearbyWorkers(ctx).delete(lanes);
    lanes.stopSending(graceMs);
    // No lane waits for another's slow receiver.
    const handing = repeat(ctx, SOON_MS, 'hand lanes back', () => lanes.handBack());
    await Promise.all([sweeping.stop(), chores.stop(), queue.stop()]);
    const leftWork = !background.idle;
    const overdue = sleep(graceMs + LAST_COMMIT_MS + SOON_MS, null, { ref: false });
    await Promise.race([Promise.all([background.stop(), lanes.untilIdle()]), overdue]);
    await handing.stop();
    // Without a database there is nothing to hand back: the other workers bury this one, and free its lanes.
    const warn = (err: unknown): void => ctx.log.warn({ err }, 'Could not sign off');
    await lanes.handBack().catch(warn);
    if (leftWork) await addChores().catch(warn);
    await heartbeat.stop().catch(warn);
  }
  let stopping: Promise<void> | undefined;
  const stop = (graceMs = GRACE_MS): Promise<void> => (stopping ??= shutDown(graceMs));

  // A sweep from before the queue listens would have to be made again, and it reads every lane.
  await sleep(FIRST_LISTEN_MS, null, listening).catch(() => {});
  started = true;
  // Both are repeated. A throw would leave the heartbeat and the queue running, with nobody to stop them.
  await sweep().catch((err: unknown) => ctx.log.warn({ err }, 'Could not sweep'));
  await addChores().catch((err: unknown) => ctx.log.warn({ err }, 'Could not add the chores'));
  nearbyWorkers(ctx).add(lanes);
  return { lanes, background, sweep, stop };
}
