import { expect, onTestFinished, test } from 'vitest';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@/test/support/command';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startReceiver } from '@/test/support/receiver';
import { startTeslim } from './installation';

// It lowers the limit before Teslim loads. Every name is this machine's, and asking needs a descriptor, as it does of
// the real resolver, which then reports that its server refused. SIGUSR2 takes all that are left, or gives them back.
const PRELOAD = `
  const { openSync, closeSync } = require('node:fs');
  require('node:child_process').execFileSync('prlimit', ['--pid', String(process.pid), '--nofile=256:256']);
  require('node:dns/promises').Resolver.prototype.resolve4 = async () => {
    try { closeSync(openSync('/dev/null')); } catch { throw Object.assign(new Error('queryA'), { code: 'ECONNREFUSED' }); }
    return ['127.0.0.1'];
  };
  const taken = [];
  let taking;
  const take = () => { try { for (;;) taken.push(openSync('/dev/null')); } catch {} };
  process.on('SIGUSR2', () => {
    if (taking) (clearInterval(taking), taken.splice(0).forEach((each) => closeSync(each)));
    else (take(), (taking = setInterval(take, 1)), console.log('all taken'));
  });`;

async function startLimited(skip) {
  need('postgresql', skip);
  if (process.platform !== 'linux') skip('needs prlimit');
  const database = await createDatabase();
  onTestFinished(database.drop);
  const preload = join(scratchFolder(), 'limit.cjs');
  writeFileSync(preload, PRELOAD);
  const teslim = await startTeslim('start', { DATABASE_URL: database.url, NODE_OPTIONS: `--require ${preload}` });
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  await teslim.api('POST', '/app', { uid: 'shop', name: 'Shop', environment: 'sandbox' });
  const addEndpoint = async (n, app = 'shop') => {
    const url = receiver.url.replace('127.0.0.1', `host${n}.shop.test`);
    expect((await teslim.api('POST', `/app/${app}/endpoint`, { url })).status).toBe(201);
  };
  const { pool } = database.connections;
  const tally = async () =>
    (await pool.query('select status, attempt_count as attempts, count(*)::int from teslim.delivery group by 1, 2'))
      .rows;
  return { teslim, receiver, addEndpoint, tally };
}

test('more endpoints than a process has descriptors are all served, and never run it out of them', async ({ skip }) => {
  const { teslim, addEndpoint, tally } = await startLimited(skip);
  const messages = Array.from({ length: 30 }, (_, n) => ({ app: `app${n}`, eventType: 'order.created', payload: {} }));
  for (const { app } of messages) {
    await teslim.api('POST', '/app', { uid: app, name: app, environment: 'sandbox' });
    for (let n = 0; n < 10; n++) await addEndpoint(`${n}-${app}`, app);
  }
  await Promise.all(messages.map(({ app, ...message }) => teslim.api('POST', `/app/${app}/msg`, message)));
  await expect.poll(tally).toEqual([{ status: 'succeeded', attempts: 1, count: 300 }]);
  expect(teslim.printed.stdout).not.toContain('EMFILE');
});

test('with no descriptor left no attempt is spent, and sending and the portal recover', async ({ skip }) => {
  const { teslim, addEndpoint, tally } = await startLimited(skip);
  await addEndpoint(1);
  // These leave connections open, to Teslim and from it to the database.
  await Promise.all(Array.from({ length: 8 }, () => teslim.api('GET', '/app/shop/endpoint')));
  process.kill(teslim.pid, 'SIGUSR2');
  await teslim.until(/(all taken)/);
  const page = () => fetch(`${teslim.url}/sign-in`).then(async (response) => (await response.text(), response.status));
  expect(await page()).toBeGreaterThanOrEqual(500);
  expect((await teslim.publish(1)).status).toBe(202);
  await teslim.until(/(EMFILE.*Set a delivery aside)/);
  expect(await tally()).toEqual([{ status: 'pending', attempts: 0, count: 1 }]);

  process.kill(teslim.pid, 'SIGUSR2');
  await expect.poll(tally).toEqual([{ status: 'succeeded', attempts: 1, count: 1 }]);
  expect(await page()).toBe(200);
});
