import pg from 'pg';
import { expect, onTestFinished, vi } from 'vitest';
import { fanOut } from '@/lib/alerts/fan-out';
import { addJobs, TASK_NAMES } from '@/lib/base/jobs/add-jobs';
import { publishOutbox } from '@/lib/engine/publish/outbox';
import { addNotices } from '@/lib/engine/state/add-notices';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { waitingForLock, whileLocked } from '@/test/support/database';
import { test } from '@/test/support/world';
import { startQueue } from '@/worker/queue';
import { watchTimers } from '@/worker/timers';

const noticeAbout = ({ appId, id }) => ({ appId, type: 'delivery.degraded', subjectId: id, data: {} });

test('a queue whose first question to the database failed runs jobs later', async ({ world }) => {
  const { ctx } = world;
  await world.stopWorkers();
  const warn = vi.spyOn(ctx.log, 'warn').mockImplementation(() => {});
  const run = vi.fn();
  await ctx.db.sql('alter table teslim_queue._private_tasks rename to away');
  const queue = startQueue(ctx, Object.fromEntries(TASK_NAMES.map((name) => [name, run])), () => {});
  onTestFinished(queue.stop);
  await expect.poll(() => warn.mock.calls.join()).toContain('fetching jobs');

  await ctx.db.sql('alter table teslim_queue.away rename to _private_tasks');
  await addJobs(ctx.db.sql, [{ task: 'wake', payload: { lanes: [] } }]);
  await expect.poll(() => run.mock.calls.map(([payload]) => payload)).toContainEqual({ lanes: [] });
  await queue.stop();
});

test('a queue that failed to complete several jobs, one after the other, starts again', async ({ world }) => {
  const { ctx } = world;
  await world.stopWorkers();
  await ctx.db.pool.query(`
    delete from teslim_queue._private_jobs;
    create function refuse() returns trigger language plpgsql as $$ begin raise 'refused'; end $$;
    create trigger refuse before delete on teslim_queue._private_jobs for each row execute function refuse()`);
  const warn = vi.spyOn(ctx.log, 'warn').mockImplementation(() => {});
  const failures = () => warn.mock.calls.filter((call) => call.join().includes('Failed to complete')).length;
  const after = (count) => () => vi.waitUntil(() => failures() >= count, { timeout: 60_000 });
  const wake = vi.fn();
  const tasks = { wake, outbox: () => {}, purge: after(1), retention: after(2), alerts: after(3) };
  await addJobs(
    ctx.db.sql,
    ['alerts', 'retention', 'purge', 'outbox'].map((task) => ({ task, payload: {} })),
  );
  const queue = startQueue(ctx, tasks, () => {});
  onTestFinished(queue.stop);
  await expect.poll(failures).toBe(4);

  await ctx.db.sql('drop function refuse cascade');
  await addJobs(ctx.db.sql, [{ task: 'wake', payload: { lanes: [] } }]);
  await expect.poll(() => wake.mock.calls).toHaveLength(1);
  await queue.stop();
});

test('a queue that loses its connection between LISTEN and a stop leaves no error uncaught', async ({ world }) => {
  const { ctx } = world;
  await world.stopWorkers();
  const warn = vi.spyOn(ctx.log, 'warn').mockImplementation(() => {});
  const uncaught = vi.fn();
  process.on('unhandledRejection', uncaught);
  onTestFinished(() => void process.off('unhandledRejection', uncaught));
  const { query } = pg.Client.prototype;
  const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(function (text, ...rest) {
    if (/^LISTEN/.test(text)) {
      this.connection.stream.cork();
      setImmediate(queue.stop);
    }
    if (/^UNLISTEN/.test(text)) setImmediate(() => this.connection.stream.destroy());
    return query.call(this, text, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  const queue = startQueue(ctx, { wake() {} }, () => {});

  await expect.poll(() => warn.mock.calls.filter((call) => call.join().includes('UNLISTEN'))).toHaveLength(2);
  await queue.stop();
  await new Promise(setImmediate);
  expect(uncaught).not.toHaveBeenCalled();
});

test.for([
  ['outbox', publishOutbox, (sql, endpoint, now) => addNotices(sql, [noticeAbout(endpoint)], now)],
  ['alert_event', fanOut, (sql, { appId }, now) => raiseAlerts(sql, [{ appId, facts: { trigger: 'throttled' } }], now)],
])('many jobs for the table %s wait on one connection, and miss no row', async ([table, task, addRow], { world }) => {
  const endpoint = await world.endpoint();
  await world.stopWorkers();
  const add = () => addRow(world.ctx.db.sql, endpoint, world.clock.now());
  await add();
  let running;
  await whileLocked(world, 'select pg_advisory_xact_lock(hashtext($1))', [`teslim.${table}`], async () => {
    running = task(world.ctx);
    await expect.poll(() => waitingForLock(world.ctx.db)).toBe(1);
    await add();
    await Promise.all(Array.from({ length: 24 }, () => task(world.ctx)));
    expect(await waitingForLock(world.ctx.db)).toBe(1);
  });
  await running;
  expect(await world.ctx.db.sql(`select from teslim.${table}`)).toEqual([]);
});

test('the queue is rung once its next timer is due, and not before', async ({ world }) => {
  const { ctx } = world;
  await world.stopWorkers();
  await ctx.db.sql('delete from teslim_queue._private_jobs');
  await ctx.db.sql(`select teslim_queue.add_job('wake', run_at := now() + interval '150 ms')::text`);
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  await new Promise((ring) => watchTimers(ctx, ring, stopping.signal)());
  expect(await ctx.db.sql('select run_at <= now() as due from teslim_queue._private_jobs')).toEqual([{ due: true }]);
});
