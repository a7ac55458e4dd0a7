import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '@/api/app';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { listenOn } from '@/cli/http-server';
import { checkServer } from '@/lib/base/db/check-server';
import { connect, disconnect } from '@/lib/base/db/connect';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { run, scratchFolder } from '@/test/support/command';
import { OPERATOR_KEY, testContext } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { startPgbouncer } from '@/test/support/pgbouncer';

const log = createLog('silent');

/** For what cannot be done to the server that the other tests share. */
async function ownServer(skip, config = {}) {
  need('postgresql', skip);
  const dir = scratchFolder();
  const server = await startPostgres({ programs: findPostgres(), dir, config: { fsync: 'off', ...config } });
  onTestFinished(server.close);
  return { ...server, dataDir: join(dir, 'postgres') };
}

async function openApi(addresses) {
  const connections = connect(addresses, log);
  onTestFinished(() => disconnect(connections));
  await migrate(connections.directPool, log);
  const api = createApi(testContext(connections, { env: { TESLIM_LOG_LEVEL: 'silent' } }));
  return async (method, path, body?) => {
    const headers = { authorization: `Bearer ${OPERATOR_KEY}` };
    const response = await api.request(`/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json().catch(() => null) };
  };
}

test('what was answered 202 survives a crash under synchronous_commit = off, through PgBouncer too', async ({
  skip,
}) => {
  // The log's writer sleeps, so a commit that does not write for itself is still in memory at the crash.
  const server = await ownServer(skip, { synchronous_commit: 'off', wal_writer_delay: '10s' });
  const direct = await openApi({ url: server.url });
  const url = await startPgbouncer(need('pgbouncer', skip), server.url);
  const pooled = await openApi({ url, directUrl: server.url });

  for (const [uid, api] of Object.entries({ pooled, direct })) {
    await api('POST', '/app', { uid, name: uid });
    for (let n = 0; n < 20; n++)
      expect((await api('POST', `/app/${uid}/msg`, { eventType: 'a', payload: { n } })).status).toBe(202);
    await server.stop('SIGQUIT');
    await server.start();
    expect((await direct('GET', `/app/${uid}/msg`)).body.data, uid).toHaveLength(20);
  }
});

test('a reload that turns synchronous_commit off does not reach a session that is open', async ({ skip }) => {
  const server = await ownServer(skip);
  const connections = connect({ url: server.url }, log);
  onTestFinished(() => disconnect(connections));
  const client = await connections.pool.connect();
  onTestFinished(() => client.release());
  const read = async () =>
    (await client.query(`select setting, reset_val from pg_settings where name = 'synchronous_commit'`)).rows[0];
  await client.query('alter system set synchronous_commit = off');
  await client.query('select pg_reload_conf()');
  await expect.poll(read).toMatchObject({ reset_val: 'off' });
  expect(await read()).toMatchObject({ setting: 'on' });
});

test('a standby is refused at the start, and a process whose server becomes one is not ready', async ({ skip }) => {
  const server = await ownServer(skip);
  const api = await openApi({ url: server.url });
  expect((await api('GET', '/ready')).status).toBe(204);
  await server.stop();
  writeFileSync(join(server.dataDir, 'standby.signal'), '');
  await server.start();

  await expect(checkServer(server.url, undefined, log)).rejects.toThrow(
    'DATABASE_URL leads to a standby, which takes no writes. Name the primary.',
  );
  expect((await api('GET', '/health')).status).toBe(204);
  expect(await api('GET', '/ready')).toMatchObject({ status: 503, body: { detail: 'The database is read-only.' } });
  expect((await api('POST', '/app', { name: 'Shop' })).status).toBe(503);
  await server.stop();
  expect((await api('GET', '/ready')).body.detail).toContain('The database is not answering.');
});

test('a direct URL that names another database is refused, even a copy', async ({ skip }) => {
  need('postgresql', skip);
  const [one, copy] = [await createDatabase(), await createDatabase()];
  onTestFinished(() => Promise.all([one.drop(), copy.drop()]).then(() => {}));
  const pooled = await startPgbouncer(need('pgbouncer', skip), one.url);
  await expect(checkServer(pooled, copy.url, log)).rejects.toThrow('lead to different databases');
  await checkServer(pooled, one.url, log);
});

test('TLS with a private authority works with sslrootcert, and each mistake gets its cure in one line', async ({
  skip,
}) => {
  const openssl = need('openssl', skip);
  const free = await listenOn({ port: 0, host: '127.0.0.1' });
  await free.close();
  const { port } = new URL(free.url);
  const server = await ownServer(skip, { listen_addresses: '127.0.0.1', port });
  const inData = (name) => join(server.dataDir, name);
  const migrateAt = (rest, host = '127.0.0.1') =>
    run(['migrate'], { env: { DATABASE_URL: `postgres://teslim@${host}:${port}/postgres${rest}` } });
  const refusal = (cure) => ({ code: 1, stderr: expect.stringMatching(new RegExp(`^error: .*${cure}.*\n$`)) });
  expect(await migrateAt('?sslmode=require')).toMatchObject(refusal('sslmode=disable'));

  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2';
  for (const args of [
    '-subj /CN=authority -keyout ca.key -out ca.crt',
    '-subj /CN=db -addext subjectAltName=IP:127.0.0.1 -CA ca.crt -CAkey ca.key -keyout server.key -out server.crt',
  ])
    execFileSync(openssl, `${request} ${args}`.split(' '), { cwd: server.dataDir, stdio: 'ignore' });
  const { uid, gid } = statSync(server.dataDir);
  for (const name of ['server.key', 'server.crt']) chownSync(inData(name), uid, gid);
  chmodSync(inData('server.key'), 0o600);
  appendFileSync(inData('postgresql.conf'), 'ssl = on\n');
  writeFileSync(inData('pg_hba.conf'), 'hostssl all all 127.0.0.1/32 trust\n');
  await server.stop();
  await server.start();

  const authority = `sslrootcert=${inData('ca.crt')}`;
  expect(await migrateAt('')).toMatchObject(refusal('add sslmode=verify-full'));
  expect(await migrateAt('?sslmode=require')).toMatchObject(refusal('Add sslrootcert=FILE'));
  expect(await migrateAt('?sslmode=require&sslrootcert=system')).toMatchObject(refusal('Add sslrootcert=FILE'));
  expect(await migrateAt('?sslrootcert=absent.crt')).toMatchObject(refusal('absent.crt.*names that file'));
  expect(await migrateAt(`?${authority}`, 'localhost')).toMatchObject(refusal('uselibpqcompat=true&sslmode=verify-ca'));
  const works = { code: 0, stderr: '' };
  expect(await migrateAt(`?${authority}&uselibpqcompat=true&sslmode=verify-ca`, 'localhost')).toMatchObject(works);
  expect(await migrateAt(`?sslmode=require&${authority}`)).toMatchObject(works);
});
