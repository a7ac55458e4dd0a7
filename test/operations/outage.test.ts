import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { scratchFolder } from '@/test/support/command';
import { createDatabase } from '@/test/support/database';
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
  const { pathname, searchParams } = new URL(database.url);
  let silent = false;
  const network = createServer((near) => {
    const far = connect(`${searchParams.get('host')}/.s.PGSQL.5432`);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from
        .on('data', (bytes) => silent || to.write(bytes))
        .on('error', () => {})
        .on('close', () => to.destroy());
    }
  });
  await once(network.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void network.close());
  const web = await startTeslim('web', {
    DATABASE_URL: `postgres://teslim@127.0.0.1:${network.address().port}${pathname}`,
  });
  await addShop(web);

  silent = true;
  expect((await web.publish(1)).status).toBe(503);
  silent = false;
  await expect.poll(async () => (await web.publish(2)).status).toBe(202);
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
