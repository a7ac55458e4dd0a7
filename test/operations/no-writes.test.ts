import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { scratchFolder } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { addShop, startTeslim } from './installation';

const metricsOf = async ({ url }) =>
  (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${OPERATOR_KEY}` } })).text();

const linesOf = ({ printed }) =>
  printed.stdout.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));

const WRITES = [
  ['POST', '/app', { name: 'Other' }],
  ['PATCH', '/app/shop', { name: 'Renamed' }],
  ['POST', '/app/shop/msg', { eventType: 'order.created', payload: { n: 0 } }],
  ['POST', '/app/shop/endpoint', { url: 'http://127.0.0.1:9/hook' }],
  ['PATCH', '/app/shop/endpoint/main', { description: 'Changed' }],
  ['POST', '/app/shop/endpoint/main/secret/rotate', {}],
  ['POST', '/event-type', { name: 'order.paid', description: '' }],
  ['POST', '/auth/app-portal-access/shop', {}],
] as const;

async function expectRefusals(teslim) {
  for (const [method, path, body] of [...WRITES, ...WRITES])
    expect((await teslim.api(method, path, body)).status, `${method} ${path}`).toBe(503);
}

async function expectNamed(teslim, cause) {
  await expect.poll(() => teslim.api('GET', '/ready')).toMatchObject({ status: 503, body: { reason: cause } });
  expect(await metricsOf(teslim)).toContain(`teslim_database_write_fault{cause="${cause}"} 1`);
  const lines = linesOf(teslim);
  expect(lines.filter((line) => line.cause === cause)).toHaveLength(1);
  const complaints = lines.filter(({ err, from }) => err ?? from).map(({ msg, err }) => `${err?.code} ${msg}`);
  expect(complaints).toEqual([...new Set(complaints)]);
}

async function expectResumed(teslim, receiver) {
  await expect.poll(async () => (await teslim.api('GET', '/ready')).status).toBe(204);
  expect(await metricsOf(teslim)).not.toMatch(/write_fault\S+ 1/);
  expect((await teslim.publish(2)).status).toBe(202);
  await expect.poll(receiver.numbers).toContain(2);
}

async function ownServer(dir) {
  const server = await startPostgres({ programs: findPostgres(), dir, config: { fsync: 'off' } });
  onTestFinished(server.close);
  return server;
}

async function administer(url, statement) {
  const admin = new pg.Client(url);
  await admin.connect();
  await admin.query(statement).finally(() => admin.end());
}

const start = (url) => startTeslim('start', { DATABASE_URL: url, TESLIM_LOG_LEVEL: 'info' });

test('a server that has become a standby is named once, writes get 503, and all resumes at its promotion', async ({
  skip,
}) => {
  need('postgresql', skip);
  const dir = scratchFolder();
  const server = await ownServer(dir);
  const teslim = await start(server.url);
  const receiver = await addShop(teslim);
  await server.stop();
  writeFileSync(join(dir, 'postgres/standby.signal'), '');
  await server.start();

  await expectRefusals(teslim);
  await expectNamed(teslim, 'database-read-only');
  await administer(server.url, 'select pg_promote()');
  await expectResumed(teslim, receiver);
});

test('while every table answers that the disk is full, that is named once and writes get 503', async ({ skip }) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const teslim = await start(database.url);
  const receiver = await addShop(teslim);
  await administer(
    database.url,
    `create function public.refuse() returns trigger language plpgsql as $$ begin raise disk_full; end $$`,
  );
  const { rows } = await database.connections.pool.query(`select tablename from pg_tables where schemaname = 'teslim'`);
  for (const { tablename } of rows)
    await database.connections.pool.query(
      `create trigger refuse before insert or update on teslim."${tablename}" execute function public.refuse()`,
    );

  await expectRefusals(teslim);
  await expectNamed(teslim, 'disk-full');
  await administer(
    database.url,
    `create or replace function public.refuse() returns trigger language plpgsql as $$ begin return null; end $$`,
  );
  await expectResumed(teslim, receiver);
});

test('an idle worker finds out that the disk is really full, and that it has room again', async ({ skip }) => {
  need('postgresql', skip);
  const dir = scratchFolder();
  const server = await ownServer(dir);
  // Not in TMPDIR, since the server's user must reach it.
  const disk = mkdtempSync('/tmp/teslim-disk-');
  onTestFinished(() => (spawnSync('umount', ['--lazy', disk]), rmdirSync(disk)));
  const options = `size=32m,mode=700,uid=${statSync(join(dir, 'postgres')).uid}`;
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', disk]).status !== 0) skip('needs to mount a tmpfs');
  await administer(server.url, `create tablespace small location '${disk}'`);
  await administer(server.url, 'create database small tablespace small');
  const env = { DATABASE_URL: server.url.replace('/postgres?', '/small?'), TESLIM_LOG_LEVEL: 'info' };
  const worker = await startTeslim('worker', env);
  expect((await worker.api('GET', '/ready')).status).toBe(204);

  expect(() => writeFileSync(join(disk, 'ballast'), Buffer.alloc(32 * 2 ** 20))).toThrow('ENOSPC');
  expect(await worker.api('GET', '/ready')).toMatchObject({ status: 503, body: { reason: 'disk-full' } });
  await expectNamed(worker, 'disk-full');
  rmSync(join(disk, 'ballast'));
  await expect.poll(async () => (await worker.api('GET', '/ready')).status).toBe(204);
});
