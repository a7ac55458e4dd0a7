import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '@/cli/embedded/postgres';
import { Teslim } from '@/client/index';
import { checkSecret } from '@/lib/base/secrets/check-secret';
import { testContext } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startTeslim } from '@/testing/index';

async function start(options?) {
  const teslim = await startTeslim(options);
  onTestFinished(teslim.stop);
  return teslim;
}

async function publishTo(teslim, url) {
  const client = new Teslim(teslim);
  await client.putApplication('lale', { name: 'Lale', environment: 'sandbox' });
  await client.putEndpoint('lale', 'pos', { url });
  return client.publish({ appId: 'lale', eventType: 'order.created', payload: {} });
}

test('two at once each have their own data, key and clock', async ({ skip }) => {
  need('postgresql', skip);
  const both = await Promise.all([start(), start()]);
  const receivers = await Promise.all(both.map((teslim) => teslim.receiver({ answers: [500, 200] })));
  await publishTo(both[0], receivers[0].url);
  await publishTo(both[1], receivers[1].url.replace('127.0.0.1', 'localhost'));
  await both[0].advance('1h');
  await both[1].settled();
  expect(receivers.map(({ requests }) => requests.length)).toEqual([2, 1]);
  await expect(new Teslim({ url: both[0].url, key: both[1].key }).call('GET /app')).rejects.toMatchObject({
    status: 401,
  });
  for (const duration of ['an hour', -1, undefined])
    await expect(both[0].advance(duration)).rejects.toThrow('is no duration');

  const client = new pg.Client(both[0].databaseUrl);
  await client.connect();
  await client.query('create table orders (); select from public.orders').finally(() => client.end());

  await Promise.all([both[0].stop(), both[0].stop()]);
  await expect(fetch(receivers[0].url)).rejects.toThrow();
  await both[1].advance('1h');
  expect(receivers[1].requests).toHaveLength(2);
});

test('a given database starts empty each time, keeps its other tables, and serves one at a time', async ({ skip }) => {
  need('postgresql', skip);
  const { url: databaseUrl, connections, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  await connections.pool.query('create table public.orders as select 1 as id');
  const first = await start({ databaseUrl, env: { TESLIM_DEFAULT_POLICY: 'restomenum' } });
  expect(await new Teslim(first).putApplication('lale', { name: 'Lale' })).toMatchObject({ policy: 'restomenum' });
  await expect(startTeslim({ databaseUrl })).rejects.toThrow('Another startTeslim');
  await first.stop();

  const second = await start({ databaseUrl });
  expect((await new Teslim(second).call('GET /app')).data).toEqual([]);
  expect((await connections.pool.query('select id from public.orders')).rows).toEqual([{ id: 1 }]);
});

test('a database with a real installation is refused, and left as it is', async ({ skip }) => {
  need('postgresql', skip);
  const [current, released] = [await createDatabase(), await createDatabase({ empty: true })];
  await checkSecret(testContext(current.connections));
  const client = new pg.Client(released.url);
  await client.connect();
  await client.query(readFileSync('test/release/fixtures/0.1.0.sql', 'utf8')).finally(() => client.end());
  for (const { url, connections, drop } of [current, released]) {
    onTestFinished(drop);
    const history = async () => (await connections.pool.query('select * from teslim._prisma_migrations')).rows;
    const before = await history();
    await expect(startTeslim({ databaseUrl: url })).rejects.toThrow('did not make');
    expect(await history()).toEqual(before);
  }
  await expect(startTeslim({ databaseUrl: '' })).rejects.toThrow('is set, but empty');
});

const PROGRAM = `
  import { startTeslim } from 'teslim/testing';
  const teslim = await startTeslim();
  await teslim.receiver();
  await teslim.advance('1m');
  console.log(teslim.databaseUrl);
  process.stdin.resume().on('end', teslim.stop);`;

test.for(['stopped', 'killed'])('a program that is %s leaves no process and no folder', async (end, { skip }) => {
  need('postgresql', skip);
  const temporary = mkdtempSync(join(tmpdir(), 'testing-'));
  onTestFinished(() => rmSync(temporary, { recursive: true }));
  const program = spawn(process.execPath, ['--input-type=module', '--eval', PROGRAM], {
    env: { ...process.env, TMPDIR: temporary },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(program, 'exit');
  const [databaseUrl] = await once(createInterface(program.stdout), 'line');
  const [folder] = readdirSync(temporary);
  const serverId = parseInt(readFileSync(join(temporary, folder, 'postgres/postmaster.pid'), 'utf8'));

  if (end === 'killed') program.kill('SIGKILL');
  else program.stdin.end();
  expect(await exited).toEqual(end === 'killed' ? [null, 'SIGKILL'] : [0, null]);
  await expect.poll(() => readdirSync(temporary)).toEqual([]);
  await expect.poll(() => existsSync(new URL(databaseUrl).searchParams.get('host'))).toBe(false);
  await expect.poll(() => isRunning(serverId)).toBe(false);
});
