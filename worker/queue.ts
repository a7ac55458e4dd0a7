import { runTaskList, type TaskList, type WorkerEvents, type WorkerPool } from 'graphile-worker';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { untilNodesCommit } from '@/lib/base/db/late-commits';
import { type Payloads, QUEUE_SCHEMA, TASK_NAMES, type TaskName } from '@/lib/base/jobs/add-jobs';
import { queueLog } from '@/lib/base/log';
import type { Context } from '@/lib/context';
import { LANE_CHANNEL } from '@/lib/engine/lanes/ownership';
import { watchTimers } from './timers';

export type Tasks = { [Name in TaskName]: (payload: Payloads[Name]) => Promise<void> | void };

export type Queue = { readonly poolId: string; stop(): Promise<void> };

/** Notices that were sent before `onListening` have been missed. */
type LaneListener = { onLaneNotice(payload: string): void; onListening(): void };

// For what nothing announces: a job whose notice was lost, and a timer other than a lane's.
const POLL_MS = 500;
const RESTART_MS = 1000;
const FIRST_FETCH_MS = 3000;

type OnConnect = Parameters<pg.Pool['connect']>[0];

/**
 * If its connection is lost while both its LISTEN and its shutdown are under way, graphile-worker gives that connection
 * back twice. node-postgres then throws where nothing catches, which would end the process.
 */
function forgivingPool(pool: pg.Pool): pg.Pool {
  const connect = (onConnect?: OnConnect): Promise<pg.PoolClient> | void => {
    if (!onConnect) return pool.connect();
    let released = false;
    pool.connect((error, client, release) =>
      onConnect(error, client, () => {
        if (!released) release();
        released = true;
      }),
    );
  };
  return { connect } as pg.Pool;
}

function startPool(ctx: Context, tasks: Tasks, events: WorkerEvents): WorkerPool {
  const worker = {
    schema: QUEUE_SCHEMA,
    // A wake returns at once. The rest is room for the tasks that wait on a service or work through a table.
    concurrentJobs: 24,
    pollInterval: POLL_MS,
    preparedStatements: ctx.db.preparedStatements,
    // Fetching and completing in batches is what makes many endpoints fast.
    localQueue: { size: 200 },
    completeJobBatchDelay: 2,
    failJobBatchDelay: 2,
  };
  const options = { events, logger: queueLog(ctx.log), noHandleSignals: true, preset: { worker } };
  const list: TaskList = {};
  for (const name of TASK_NAMES)
    list[name] = (payload) => untilNodesCommit(ctx).then(() => tasks[name](payload as never));
  return runTaskList(options, list, forgivingPool(ctx.db.directPool));
}

/**
 * A pool looks up its tasks' ids once. If that fails, it keeps the error, and every fetch fails with it for good.
 * One that has failed to complete two batches of jobs never finishes its shutdown, but `abortPromise` rejects 5 s into any.
 */
async function untilEnded(pool: WorkerPool, events: WorkerEvents): Promise<void> {
  const stillborn = setTimeout(() => void Promise.allSettled([pool.gracefulShutdown()]), FIRST_FETCH_MS);
  const fetched = (): void => clearTimeout(stillborn);
  events.once('localQueue:getJobs:complete', fetched);
  await Promise.race([pool.promise, pool.abortPromise]).finally(() => {
    fetched();
    events.off('localQueue:getJobs:complete', fetched);
  });
}

function isDatabaseUp(ctx: Context): Promise<boolean> {
  return ctx.db.directSql('select 1').then(
    () => true,
    () => false,
  );
}

/** Runs graphile-worker, and starts it again if a fault of the database has made it give up. */
export function startQueue(ctx: Context, tasks: Tasks, { onLaneNotice, onListening }: LaneListener): Queue {
  const events: WorkerEvents = new EventEmitter();
  const stopping = new AbortController();
  const findNextTimer = watchTimers(ctx, () => pool.nudge(1), stopping.signal);
  // Its listening connection, which it keeps alive, carries the lanes' channel too, once its own LISTEN has run.
  events.on('pool:listen:success', ({ client }) => {
    findNextTimer();
    client.once('drain', () => {
      client
        .query(`listen ${LANE_CHANNEL}`)
        .then(onListening)
        .catch((err: unknown) => ctx.log.debug({ err }, 'Could not listen for lanes'));
    });
  });
  events.on('pool:listen:notification', ({ message }) => {
    if (message.channel === LANE_CHANNEL && message.payload) onLaneNotice(message.payload);
    else findNextTimer();
  });

  const stopped = (): boolean => stopping.signal.aborted;
  let pool = startPool(ctx, tasks, events);
  const supervised = (async (): Promise<void> => {
    for (;;) {
      await untilEnded(pool, events).catch((err: unknown) => ctx.log.warn({ err }, 'The queue has stopped'));
      do if (!stopped()) await sleep(RESTART_MS);
      while (!stopped() && !(await isDatabaseUp(ctx)));
      if (stopped()) return;
      pool = startPool(ctx, tasks, events);
    }
  })();

  return {
    get poolId(): string {
      return pool.id;
    },
    async stop() {
      stopping.abort();
      void Promise.allSettled([pool.gracefulShutdown()]);
      await supervised;
    },
  };
}
