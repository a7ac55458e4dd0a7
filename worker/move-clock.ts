import type { MovedClock } from '@/lib/base/clock';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { Instant } from '@/policy/time';
import type { Worker } from './start';

// The queue goes by the database's clock, so a timer that the moved clock has reached is brought forward by hand.
const RING_TIMERS_AND_LOOK = `
  with jobs as (
    select id, run_at, locked_at, last_error, (payload->>'dueAt')::float8 as due_at from ${QUEUE_SCHEMA}._private_jobs
    where attempts < max_attempts or locked_at is not null
  ), rung as (
    update ${QUEUE_SCHEMA}._private_jobs set run_at = now() where id in (
      select id from ${QUEUE_SCHEMA}._private_jobs
      where (payload->>'dueAt')::float8 <= $1 and run_at > now() and last_error is null for update skip locked)
    returning pg_notify('jobs:insert', '{"count":1}')::text
  )
  select (select min(due_at) from jobs where due_at > $1) as "nextAt",
    exists (select from jobs where run_at <= clock_timestamp() or locked_at is not null or due_at <= $1 and last_error is null) as busy`;

const FIND_MARKED = 'select distinct worker_id as id from teslim.lane where woken and worker_id is not null';

async function hasMarkedLane({ db }: Context): Promise<boolean> {
  const ids = (await db.sql<{ id: string }>(FIND_MARKED)).map(({ id }) => id);
  return ids.length > 0 && (await db.prisma.worker.count({ where: { id: { in: ids } } })) > 0;
}

function eventCount(workers: Worker[]): number {
  return workers.reduce((sum, { lanes, background }) => sum + lanes.eventCount + background.ended, 0);
}

function areIdle(workers: Worker[]): boolean {
  return workers.every(({ lanes, background }) => lanes.idle && background.idle);
}

/** Waits until the workers have done all that is due by the context's clock, and returns when more will be. */
export async function settle(ctx: Context, workers: Worker[]): Promise<Instant | null> {
  for (;;) {
    await Promise.all(workers.flatMap(({ lanes, background }) => [lanes.untilIdle(), background.untilIdle()]));
    const [before, wasIdle] = [eventCount(workers), areIdle(workers)];
    const [jobs] = await ctx.db.sql<{ nextAt: Instant | null; busy: boolean }>(RING_TIMERS_AND_LOOK, [ctx.clock.now()]);
    const quiet = jobs && !jobs.busy && wasIdle && !(await hasMarkedLane(ctx));
    if (quiet && areIdle(workers) && eventCount(workers) === before) return jobs.nextAt;
    // Jobs say nothing when they end, so this asks again.
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
}

/** Moves the clock ahead from one timer to the next, and lets the workers do each thing at its own time. */
export async function advance(ctx: Context, clock: MovedClock, workers: Worker[], ms: number): Promise<void> {
  const until = clock.now() + ms;
  for (let nextAt = await settle(ctx, workers); clock.now() < until; nextAt = await settle(ctx, workers)) {
    clock.moveTo(Math.min(nextAt ?? until, until));
  }
}
