import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openDatabase } from '@/lib/base/db/database';
import { ServerWatch } from '@/lib/base/db/watch-server';
import { createLog } from '@/lib/base/log';
import { scratchFolder } from '@/test/support/command';
import { createDatabase, waitingForLock } from '@/test/support/database';
import { startDatabaseProxy } from '@/test/support/database-proxy';
import { need } from '@/test/support/needs';
import { addShop, startTeslim } from './installation';

const healthOf = async ({ api }) => (await api('GET', '/health')).status;

test('with the database down a publish gets a 503, and web and worker recover by themselves', async ({ skip }) => {
  need('postgresql', skip);
  const postgres = await startPostgres({ programs: findPostgres(), dir: scratchFolder(), config: { fsync: 'off' } });
  onTestFinished(postgres.close);
  const [web, worker] = await Promise.all(
    ['web', 'worker'].map((half) => startTeslim(half, { DATABASE_URL: postgres.url })),
  );
  const receiver = await addShop(web);
  await web.publish(1);
  await expect.poll(receiver.numbers).toEqual([1]);

  await postgres.stop('SIGQUIT');
  expect(await web.publish(2)).toMatchObject({ status: 503, body: { code: 'unavailable' } });
  expect((await web.api('GET', '/app/shop/endpoint')).status).toBe(503);
  expect([await healthOf(web), await healthOf(worker)]).toEqual([503, 503]);

  await postgres.start();
  expect((await web.publish(3)).status).toBe(202);
  await expect.poll(receiver.numbers).toEqual([1, 3]);
  expect(await Promise.all([web.stop(), worker.stop()])).toMatchObject([{ code: 0 }, { code: 0 }]);
});

test('a database that goes silent without closing anything gets a 503 too', async ({ skip }) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const network = await startDatabaseProxy(database.url);
  const web = await startTeslim('web', { DATABASE_URL: network.url });
  await addShop(web);

  const mend = network.goDark();
  expect((await web.publish(1)).status).toBe(503);
  mend();
  await expect.poll(async () => (await web.publish(2)).status).toBe(202);
});

test('after a failover that leaves the old connections silent, web and worker say so and work again', async ({
  skip,
}) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const network = await startDatabaseProxy(database.url);
  const [web, worker] = await Promise.all(
    ['web', 'worker'].map((half) => startTeslim(half, { DATABASE_URL: network.url })),
  );
  const receiver = await addShop(web);
  await web.publish(1);
  await expect.poll(receiver.numbers).toEqual([1]);

  network.failOver();
  // More at once than there are idle connections, so some would get a new one that works.
  const checks = [web.api('GET', '/ready'), worker.api('GET', '/ready')];
  for (let n = 0; n < 8; n++) checks.push(web.api('GET', '/health'), worker.api('GET', '/health'));
  expect((await Promise.all(checks)).map(({ status }) => status)).toEqual(checks.map(() => 503));
  await expect.poll(async () => (await web.publish(2)).status).toBe(202);
  await expect.poll(receiver.numbers).toEqual([1, 2]);
  for (const half of [web, worker]) {
    expect((await half.api('GET', '/ready')).status).toBe(204);
    expect(half.printed.stdout.match(/has gone silent|answers again/g)).toEqual(['has gone silent', 'answers again']);
  }
  expect(await Promise.all([web.stop(), worker.stop()])).toMatchObject([{ code: 0 }, { code: 0 }]);
});

test('a connection that was opened just before a failover is cut, though only the pinging one was reset', async ({
  skip,
}) => {
  need('postgresql', skip);
  const dir = scratchFolder();
  const server = await startPostgres({ programs: findPostgres(), dir, config: { fsync: 'off' } });
  onTestFinished(server.close);
  const network = await startDatabaseProxy(server.url);
  const log = createLog('silent');
  const connections = connect({ url: network.url }, log);
  const watch = new ServerWatch(connections, log);
  onTestFinished(() => disconnect(connections).then(() => watch.stop()));
  clearInterval(watch['timer']);
  await watch.check();
  await connections.pool.query('select');

  network.failOver();
  watch['hangUp']();
  const stranded = connections.pool.query('select').catch((error) => error);
  await server.stop();
  await server.start();
  expect(await watch.check()).toBe(true);
  expect((await stranded).message).toMatch(/terminated/);
  expect((await connections.pool.query('select')).rowCount).toBe(1);
});

test('neither a slow statement nor a process that stands still is taken for a silent database', async ({ skip }) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const log = createLog('silent');
  const connections = connect({ url: database.url }, log);
  const watch = new ServerWatch(connections, log);
  onTestFinished(() => disconnect(connections).then(() => watch.stop()));
  const holder = await database.connections.pool.connect();
  await holder.query('select pg_advisory_lock(1)');
  const slow = connections.pool.query('select pg_advisory_lock(1)');
  await expect.poll(() => waitingForLock(openDatabase(database.connections))).toBe(1);

  const checked = watch.check();
  // Past all of the watch's patience.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6500);
  expect(await checked).toBe(true);
  holder.release(true);
  expect((await slow).rowCount).toBe(1);
});

test('SIGTERM closes the port, but lets a request in flight finish and records it', async ({ skip }) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const teslim = await startTeslim('start', { DATABASE_URL: database.url });
  const receiver = await addShop(teslim);
  receiver.answerWith('hang');
  await teslim.publish(1);
  const { response } = await receiver.nextRequest();

  const ended = teslim.stop();
  await expect.poll(() => healthOf(teslim).catch(() => 'closed')).toBe('closed');
  response.end();
  expect(await ended).toMatchObject({ code: 0 });
  const { rows } = await database.connections.pool.query('select status, attempt_count from teslim.delivery');
  expect(rows).toEqual([{ status: 'succeeded', attempt_count: 1 }]);
});
