import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SteadyClock } from '@/lib/base/clock';
import { connect, disconnect } from '@/lib/base/db/connect';
import { ServerWatch } from '@/lib/base/db/watch-server';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { keepTime } from '@/lib/monitoring/keep-time';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/policy/time';
import { scratchFolder } from '@/test/support/command';
import { testContext } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { addShop, startTeslim } from './installation';

const realNow = Date.now;

async function ownDatabase(skip) {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  return database;
}

function shiftMachine(byMs) {
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + byMs);
  onTestFinished(() => spy.mockRestore());
}

/** A process's clock, which reads the database's with `server.shiftMs` added. */
async function openProcess({ url }, server = { shiftMs: 0 }) {
  const warnings = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line).msg) });
  const connections = connect({ url }, log);
  const watch = new ServerWatch(connections, log);
  onTestFinished(() => watch.stop().then(() => disconnect(connections)));
  const clock = new SteadyClock();
  const ctx = { ...testContext(connections, { clock }), log };
  const shifted = { onReading: (_reading) => {}, check: () => watch.check() };
  watch.onReading = (reading) => shifted.onReading({ ...reading, serverNow: reading.serverNow + server.shiftMs });
  await keepTime(ctx, clock, shifted as ServerWatch);
  /** A ping that was under way may have been read before the shift. */
  const ping = () => watch.check().then(() => watch.check());
  await ping();
  return { ctx, warnings, ping, minutesOff: () => Math.round((clock.now() - realNow()) / MINUTE_MS) + 0 };
}

test.for([HOUR_MS, -HOUR_MS, 40 * DAY_MS])(
  "a jump of the machine's clock by %i ms has no effect but a warning",
  async (jumpMs, { skip }) => {
    const { warnings, ping, minutesOff } = await openProcess(await ownDatabase(skip));
    expect(warnings).toEqual([]);
    shiftMachine(jumpMs);
    expect(minutesOff()).toBe(0);
    await ping();
    expect([minutesOff(), warnings]).toEqual([0, [expect.stringContaining("This machine's clock is off")]]);
  },
);

test("a jump of the database's clock moves neither a process, nor one that starts later, nor a timer", async ({
  skip,
}) => {
  const database = await ownDatabase(skip);
  const server = { shiftMs: 0 };
  const { ctx, warnings, ping, minutesOff } = await openProcess(database, server);
  await addJobs(ctx.db.sql, [
    { task: 'alerts', payload: {}, timer: { dueAt: ctx.clock.now() + 5 * MINUTE_MS, clock: ctx.clock } },
  ]);
  // As the queue finds it once its clock has gone back.
  await ctx.db.sql(`update teslim_queue._private_jobs set run_at = run_at + interval '1 hour'`);
  server.shiftMs = -HOUR_MS;
  await ping();
  expect([minutesOff(), warnings]).toEqual([0, [expect.stringContaining('Teslim keeps the time that it had')]]);
  const minutesLeft = `select round(extract(epoch from run_at - now()) / 60)::int as minutes from teslim_queue._private_jobs`;
  await expect.poll(() => ctx.db.sql(minutesLeft)).toEqual([{ minutes: 5 }]);

  await expect.poll(() => ctx.db.prisma.setting.count({ where: { name: 'clock-lead' } })).toBe(1);
  const later = await openProcess(database, server);
  expect(later.minutesOff()).toBe(0);
  server.shiftMs = 0;
  await Promise.all([ping(), later.ping()]);
  expect([minutesOff(), later.minutesOff()]).toEqual([0, 0]);
});

test("a database's clock that is set right is followed", async ({ skip }) => {
  const server = { shiftMs: -HOUR_MS };
  const { ping, minutesOff } = await openProcess(await ownDatabase(skip), server);
  expect(minutesOff()).toBe(-60);
  server.shiftMs = 0;
  await ping();
  expect(minutesOff()).toBe(0);
});

test('with web an hour ahead and the worker 40 days, a message goes at once with the right time, and is kept', async ({
  skip,
}) => {
  const database = await ownDatabase(skip);
  const startAhead = (half, byMs) => {
    const preload = join(scratchFolder(), 'shift.cjs');
    writeFileSync(preload, `const { now } = Date; Date.now = () => now() + ${byMs};`);
    return startTeslim(half, { DATABASE_URL: database.url, NODE_OPTIONS: `--require ${preload}` });
  };
  const web = await startAhead('web', HOUR_MS);
  const receiver = await addShop(web);
  await web.publish(1);
  const worker = await startAhead('worker', 40 * DAY_MS);
  const { headers, body } = await receiver.nextRequest();
  for (const instant of [Number(headers['webhook-timestamp']) * 1000, Date.parse(JSON.parse(body).timestamp)])
    expect(Math.abs(instant - Date.now())).toBeLessThan(5 * MINUTE_MS);

  const { pool } = database.connections;
  await expect
    .poll(async () => (await pool.query(`select from teslim.delivery where status = 'succeeded'`)).rowCount)
    .toBe(1);
  await pool.query(`select teslim_queue.add_job('retention')`);
  await expect
    .poll(async () => (await pool.query(`select from teslim_queue.jobs where task_identifier = 'retention'`)).rowCount)
    .toBe(0);
  expect((await web.api('GET', '/app/shop/msg')).body.data).toHaveLength(1);
  for (const { printed } of [web, worker]) expect(printed.stdout).toContain("This machine's clock is off");
});
