import { expect, onTestFinished, vi } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { ServerWatch } from '@/lib/base/db/watch-server';
import { keepReporting } from '@/lib/monitoring/processes';
import { renderMetrics } from '@/lib/monitoring/render-metrics';
import { test } from '@/test/support/world';

const LATE = 'teslim_late_work_age_seconds';

async function valueOf(world, series) {
  const line = (await renderMetrics(world.ctx)).split('\n').find((each) => each.startsWith(`${series} `));
  return Number(line.slice(series.length));
}

async function publishMany(world, count) {
  for (let sent = 0; sent < count; sent++) await world.publish('a');
}

const policy = (more) => ({ timeout: '10s', success: ['2xx'], retry: { waits: ['1h'], retryAfter: true }, ...more });

test('no receiver that is sick, limits its rate, is paused, held, throttled, capped or ordered makes Teslim late', async ({
  world,
}) => {
  const breaker = {
    window: '1m',
    minAttempts: 1,
    failureRate: 1,
    cooldown: '1h',
    maxCooldown: '1h',
    whileOpen: 'hold',
  };
  const cap = { maxDelay: '1h', classes: [{ name: 'all', types: ['*'], perMinute: 1 }] };
  for (const [name, more] of Object.entries({ patient: {}, tender: { breaker }, capped: { cap } }))
    await world.succeed('PUT', `/policy/${name}`, policy(more));
  for (const fields of [
    { policy: 'patient', answers: 500 },
    { policy: 'tender', answers: 500 },
    { policy: 'patient', answers: { status: 429, headers: { 'retry-after': '3000' } } },
    { policy: 'capped' },
    { paused: true },
    { throttleRate: 1 },
  ]) {
    await world.endpoint(fields);
    await publishMany(world, 8);
  }
  const ordered = await world.endpoint({ policy: 'patient', ordered: true, answers: [500, 200] });
  await publishMany(world, 3);
  await world.settle();
  // Healthy again, with its first delivery still in retry.
  await world.succeed('POST', `${ordered.path}/test`, {});
  const held = await world.endpoint();
  await world.succeed('PUT', `/app/${held.appId}/hold`, { reason: 'A bad deploy' });
  await world.publish('a');

  for (const step of ['500ms', '4s', '5m']) {
    await world.advance(step);
    expect(await valueOf(world, LATE), step).toBe(0);
  }
  expect(await valueOf(world, 'teslim_backlog_age_seconds')).toBeGreaterThan(300);
  expect(await valueOf(world, 'teslim_holds')).toBe(1);

  await world.stopWorkers();
  await world.succeed('DELETE', `/app/${held.appId}/hold`);
  await world.jump('20s');
  expect(await valueOf(world, LATE)).toBe(20);
});

test('a slow receiver with a backlog does not make Teslim late', async ({ world }) => {
  const slow = await world.endpoint({ answers: 'hang', maxConcurrency: 1 });
  await publishMany(world, 5);
  for (let answered = 0; answered < 5; answered++) {
    const { response } = await slow.nextRequest();
    await world.jump('14s');
    expect(await valueOf(world, LATE)).toBe(0);
    response.end();
  }
  await world.settle();
  expect(await valueOf(world, 'teslim_first_attempt_delay_seconds_sum')).toBe(14 + 28 + 42 + 56);
});

test.for(['activated', 'resumed'])(
  'what waited for long is not late when its endpoint has just been %s',
  async (how, { world }) => {
    const breaker = {
      window: '1m',
      minAttempts: 1,
      failureRate: 1,
      cooldown: '1h',
      maxCooldown: '1h',
      whileOpen: 'hold',
    };
    await world.succeed('PUT', '/policy/tender', policy({ breaker }));
    const { path } = await world.endpoint({ policy: 'tender', answers: 500, paused: how === 'resumed' });
    await publishMany(world, 3);
    await world.advance('10m');
    await world.stopWorkers();
    await (how === 'resumed'
      ? world.succeed('PATCH', path, { paused: false })
      : world.succeed('POST', `${path}/activate`));
    await world.jump('3s');
    expect(await valueOf(world, LATE)).toBe(3);
  },
);

test('with no worker, new messages, retries and messages from SQL are late from when they fell due', async ({
  world,
}) => {
  await world.endpoint({ policy: 'muditapos', answers: [500, 200] });
  await world.publish('a');
  await world.settle();
  await world.stopWorkers();
  await world.jump('90s');
  expect(await valueOf(world, LATE)).toBe(30);

  await world.addWorker();
  await world.settle();
  expect(await valueOf(world, LATE)).toBe(0);
  await world.stopWorkers();
  const { appId } = await world.endpoint({ ordered: true, throttleRate: 1 });
  await world.publish('a');
  await world.jump('2m');
  expect(await valueOf(world, LATE)).toBe(120);

  await world.ctx.db.sql(`select teslim.publish($1, 'a', '{}')`, [appId]);
  await world.ctx.db.sql(`update teslim.outbox set added_at = now() - interval '1 h'`);
  expect(await valueOf(world, LATE)).toBeGreaterThanOrEqual(3600);
});

test("a fault of Teslim's own is logged and counted, and makes it late although a worker runs", async ({ world }) => {
  const errors = vi.spyOn(world.ctx.log, 'error').mockImplementation(() => {});
  const { path, requests } = await world.endpoint();
  await world.ctx.db.sql(`update teslim.endpoint set sealed = left(sealed, -4) || 'AAAA'`);
  await world.publish('a');
  await world.advance('75s');
  expect(requests).toEqual([]);
  expect(await valueOf(world, LATE)).toBe(60);
  expect(await valueOf(world, 'teslim_faults_total{work="delivery"}')).toBeGreaterThan(0);
  expect(errors).toHaveBeenCalledWith(expect.anything(), 'A lane could not take its turn');

  await world.api('GET', '/app/nobody');
  expect(await valueOf(world, 'teslim_faults_total{work="api"}')).toBe(0);
  const { status } = await fetch(`${world.url}/api/v1${path}`, {
    headers: { authorization: `Bearer ${world.ctx.settings.apiKey}` },
  });
  expect([status, await valueOf(world, 'teslim_faults_total{work="api"}')]).toEqual([500, 1]);
});

test('only the first attempt of a published message counts as one', async ({ world }) => {
  const { appId, path } = await world.endpoint({ paused: true, answers: [500, 200] });
  await world.publish('a');
  await world.advance('7s');
  await world.succeed('PATCH', path, { paused: false });
  await world.advance('1m');
  const [{ id }] = (await world.succeed('GET', `/app/${appId}/delivery`)).data;
  await world.succeed('POST', `/app/${appId}/delivery/${id}/redeliver`);
  await world.succeed('POST', `${path}/test`, {});
  await world.settle();
  expect(await valueOf(world, 'teslim_attempt_duration_seconds_count')).toBe(4);
  expect(await valueOf(world, 'teslim_first_attempt_delay_seconds_count')).toBe(1);
  expect(await valueOf(world, 'teslim_first_attempt_delay_seconds_sum')).toBe(7);
});

test('an operational endpoint counts as failing unless the operator has disabled it', async ({ world }) => {
  const { url } = await world.endpoint({ answers: 500 });
  const { id } = await world.succeed('POST', '/operational-webhook/endpoint', { url });
  await world.endpoint();
  await world.settle();
  expect(await valueOf(world, 'teslim_failing_operational_endpoints')).toBe(1);
  await world.succeed('PATCH', `/operational-webhook/endpoint/${id}`, { disabled: true });
  expect(await valueOf(world, 'teslim_failing_operational_endpoints')).toBe(0);
});

test('a process says once that no worker is left, and when one is back', async ({ world }) => {
  const [error, info] = ['error', 'info'].map((level) => vi.spyOn(world.ctx.log, level).mockImplementation(() => {}));
  const intervals = vi.spyOn(globalThis, 'setInterval');
  const signOff = await keepReporting(world.ctx, 'web');
  const [report] = intervals.mock.calls.findLast(([, ms]) => ms === 10_000);
  intervals.mockRestore();
  const linesAfter = (spy) => expect.poll(() => (report(), spy.mock.calls.map(([line]) => line)));

  await world.stopWorkers();
  await linesAfter(error).toEqual([expect.stringContaining('No worker is running')]);
  await world.addWorker();
  await linesAfter(info).toContain('A worker is running again');
  await signOff();
  expect(error).toHaveBeenCalledOnce();
});

test('an idle process says once that the database takes no connection, and when it does again', async ({ world }) => {
  const { sql } = world.ctx.db;
  const role = `watcher_${process.pid}`;
  await sql(`create role ${role} nologin`);
  const log = { error: vi.fn(), info: vi.fn(), debug() {} };
  const connections = connect({ url: world.databaseUrl.replace(/\/\/[^@]*@/, `//${role}@`) }, world.ctx.log);
  const watch = new ServerWatch(connections, log);
  onTestFinished(() => disconnect(connections));

  for (let ping = 0; ping < 3; ping++) await watch.check();
  expect(log.error.mock.calls).toEqual([[expect.anything(), 'The database takes no connection']]);
  await sql(`alter role ${role} login`);
  await expect.poll(() => watch.check().then(() => log.info.mock.calls)).toEqual([['The database answers again']]);
  await watch.stop();
});
