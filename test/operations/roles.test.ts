import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { createApi } from '@/api/app';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { connect, disconnect } from '@/lib/base/db/connect';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { CITUS_BINDIR, joinNodes } from '@/test/support/citus';
import { run, scratchFolder } from '@/test/support/command';
import { testContext } from '@/test/support/context';
import { createDatabase, createOnEveryServer } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { runRetention } from '@/worker/tasks/upkeep';
import { addShop, startTeslim } from './installation';

const log = createLog('silent');

/** The first block of code under a heading of the operations page. */
function documented(heading: string) {
  return new RegExp(`# ${heading}\n[^]*?\`\`\`\\w+\n([^]*?)\`\`\``).exec(readFileSync('docs/operations.md', 'utf8'))[1];
}

async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

async function ownDatabase(options?) {
  const database = await createDatabase(options);
  onTestFinished(database.drop);
  return database;
}

/** An ordinary role, and its URL for the database at `url`. */
async function addRole(url: string) {
  const name = `role_${randomBytes(6).toString('hex')}`;
  await query(url, `create role ${name} login`);
  return { name, url: url.replace('teslim@', `${name}@`) };
}

async function migrateAt(url) {
  const connections = connect({ url }, log);
  return migrate(connections.directPool, log).finally(() => disconnect(connections));
}

const openToPublic = async (url) =>
  (await query(url, `select has_function_privilege('public', 'teslim.publish'::regproc, 'execute') as open`))[0].open;

test('one role migrates, and another with the documented grants does all the rest', async ({ skip }) => {
  need('postgresql', skip);
  const { url, nodes } = await (CITUS_BINDIR ? createOnEveryServer() : ownDatabase({ empty: true }));
  if (nodes) await joinNodes(url, nodes);
  const [owner, runner] = [await addRole(url), await addRole(url)];
  await query(url, `grant create on database ${new URL(url).pathname.slice(1)} to ${owner.name}`);
  await migrateAt(owner.url);
  await expect(migrateAt(runner.url)).rejects.toThrow(/permission denied.*grants under "Two roles"/);

  await query(owner.url, documented('Two roles').replaceAll('teslim_app', runner.name));
  if (nodes)
    expect(await run(['admin', 'distribute', '--shards', '2'], { env: { DATABASE_URL: owner.url } })).toMatchObject({
      code: 0,
    });
  const teslim = await startTeslim('start', { DATABASE_URL: runner.url });
  const receiver = await addShop(teslim);
  await teslim.publish(1);
  await query(runner.url, `select teslim.publish('shop', 'order.created', '{"n":2}')`);
  await expect.poll(() => receiver.numbers().sort()).toEqual([1, 2]);
  expect((await teslim.api('GET', '/ready')).status).toBe(204);
  expect((await teslim.api('POST', '/admin/rekey', {})).status).toBe(200);
  expect((await teslim.stop()).stdout).not.toMatch(/"level":"(warn|error)"/);

  await query(url, `delete from teslim.chore where name = 'tidied-on'`);
  const connections = connect({ url: runner.url }, log);
  await runRetention(testContext(connections)).finally(() => disconnect(connections));

  // A later migration's table needs no new grant.
  await query(owner.url, 'create table teslim.later (id serial)');
  await query(runner.url, 'insert into teslim.later default values');

  await query(owner.url, 'grant execute on function teslim.publish to public');
  await expect(migrateAt(runner.url)).rejects.toThrow(/may not revoke all on function .*publish.* from public/);
});

test('a role that loses a grant in either schema is not ready', async ({ skip }) => {
  need('postgresql', skip);
  const { url } = await ownDatabase();
  const runner = await addRole(url);
  const connections = connect({ url: runner.url }, log);
  onTestFinished(() => disconnect(connections));
  const api = createApi(testContext(connections));
  for (const privilege of [
    'usage on schema teslim_queue',
    'insert on teslim.message',
    'delete on teslim_queue._private_jobs',
    'usage on sequence teslim.outbox_id_seq',
    'execute on function teslim_queue.add_jobs',
  ]) {
    await query(url, documented('Two roles').replaceAll('teslim_app', runner.name));
    expect((await api.request('/api/v1/ready')).status).toBe(204);
    await query(url, `revoke ${privilege} from public, ${runner.name}`);
    expect(await (await api.request('/api/v1/ready')).json(), privilege).toMatchObject({ reason: 'lacks-privilege' });
  }
});

test('the documented backup restores whole where a granted role is absent, and publish is not open to all', async ({
  skip,
}) => {
  need('postgresql', skip);
  const [original, restored] = [await ownDatabase(), await ownDatabase({ empty: true })];
  const { name: shop } = await addRole(original.url);
  await query(
    original.url,
    `grant usage on schema teslim to ${shop}; grant execute on function teslim.publish to ${shop};
     insert into teslim.setting values ('marker', 'İğne')`,
  );
  const cwd = scratchFolder();
  const env = {
    PATH: (CITUS_BINDIR ?? findPostgres().dir) + delimiter + process.env.PATH,
    DATABASE_URL: original.url,
    NEW_DATABASE_URL: restored.url,
  };
  const [backUp, restore] = documented('Backup and restore').split(/^(?=psql)/m);
  execFileSync('/bin/sh', ['-ec', backUp], { cwd, env });
  await query(original.url, `drop owned by ${shop}; drop role ${shop}`);
  execFileSync('/bin/sh', ['-ec', restore], { cwd, env });

  expect(statSync(join(cwd, 'teslim.sql')).mode & 0o077).toBe(0);
  expect(await openToPublic(restored.url)).toBe(false);
  expect(await query(restored.url, `select value from teslim.setting where name = 'marker'`)).toEqual([
    { value: 'İğne' },
  ]);
  expect(await migrateAt(restored.url)).toEqual([]);
  expect(await query(restored.url, `select teslim.in_shard('a', '{b}')`), 'one shard').toEqual([{ in_shard: true }]);
});

test('migrate closes a teslim.publish that a restore has left open to all', async ({ skip }) => {
  need('postgresql', skip);
  const { url } = await ownDatabase();
  await query(url, 'grant execute on function teslim.publish to public');
  expect(await run(['migrate'], { env: { DATABASE_URL: url } })).toMatchObject({ code: 0 });
  expect(await openToPublic(url)).toBe(false);
});
