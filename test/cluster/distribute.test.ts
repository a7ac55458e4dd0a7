import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { openDatabase } from '@/lib/base/db/database';
import { migrate, MIGRATIONS_DIR } from '@/lib/base/db/migrate';
import { PLACEMENTS } from '@/lib/base/db/placement';
import { BY_KEY } from '@/lib/base/db/planning';
import { createLog } from '@/lib/base/log';
import { CENSUS } from '@/lib/insights/census';
import { CITUS_BINDIR, hostOf, joinNodes, runOn } from '@/test/support/citus';
import { launch, run, scratchFolder } from '@/test/support/command';
import { createDatabase, createOnEveryServer } from '@/test/support/database';
import { need, needCitus } from '@/test/support/needs';
import { createWorld } from '@/test/support/world';

const log = createLog('silent');

const DISTRIBUTE = ['admin', 'distribute', '--shards', '4'];
const distribute = (url, ...more) => run([...DISTRIBUTE, ...more], { env: { DATABASE_URL: url } });

const hasSchema = async (url) => (await runOn(url, `select from pg_namespace where nspname like 'teslim%'`)).length > 0;

const PLACED = `
  select relname::text as name, case when partmethod = 'h' then 'distributed' when repmodel = 't' then 'reference' else 'local' end as kind
  from pg_dist_partition join pg_class on oid = logicalrelid`;

async function placements(url) {
  const rows = await runOn(url, PLACED);
  return Object.fromEntries(rows.map(({ name, kind }) => [name, kind]));
}

const DECLARED = Object.fromEntries(
  ['distributed', 'reference', 'local'].flatMap((kind) => PLACEMENTS[kind].map((name) => [name, kind])),
);

/** Every row of every table that is placed. */
async function contents(url) {
  const parts = Object.keys(DECLARED).map(
    (name) => `select '${name}' || to_jsonb(t)::text as row from teslim.${name} t`,
  );
  const client = new pg.Client(url);
  await client.connect();
  const results = await client.query(parts.join('; ')).finally(() => client.end());
  return results.flatMap(({ rows }) => rows.map(({ row }) => row)).sort();
}

function open(url) {
  const db = openDatabase(connect({ url }, log));
  let closing;
  const close = () => (closing ??= disconnect(db));
  onTestFinished(close);
  return { url, db, giveBack: close };
}

test('without Citus, the command says so and makes nothing', async ({ skip }) => {
  need('postgresql', skip);
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const { code, stderr } = await distribute(url);
  expect([code, stderr]).toEqual([1, expect.stringContaining('does not have the extension citus')]);
  expect(await hasSchema(url)).toBe(false);
  expect((await run(DISTRIBUTE)).stderr).toContain('Set DATABASE_URL');
});

test('with no nodes, on a node, or as a dry run, it makes nothing', async ({ skip }) => {
  needCitus(skip);
  const { url, nodes } = await createOnEveryServer();
  await runOn(url, 'create extension citus');
  expect(await distribute(url)).toMatchObject({ code: 1, stderr: expect.stringContaining('has no nodes') });
  await joinNodes(url, nodes);
  expect(await distribute(nodes[0])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Name its coordinator'),
  });
  const { code, stdout } = await distribute(url, '--dry-run');
  expect([code, stdout]).toEqual([0, expect.stringContaining(`4 shards on ${hostOf(nodes[0])}:5432, `)]);
  expect(await hasSchema(url)).toBe(false);
});

test('an installation with data is distributed once it is stopped, after an interruption too, and goes on', async ({
  skip,
}) => {
  needCitus(skip);
  const { url, nodes } = await createOnEveryServer();
  const database = open(url);
  await migrate(database.db.directPool, log);
  const before = await createWorld(database);
  const endpoints = [];
  for (let n = 0; n < 6; n++) {
    endpoints.push(await before.endpoint({ answers: [200, 500, 200] }));
    for (const order of [1, 2]) {
      await before.publish('order.created', { order });
      await before.settle();
    }
  }
  await joinNodes(url, nodes);
  expect(await distribute(url)).toMatchObject({ code: 1, stderr: expect.stringContaining('Stop every process') });
  await before.stopWorkers();
  const rows = await contents(url);
  const census = await runOn(url, `${CENSUS} order by 1, 2, 3`);

  const interrupted = launch(DISTRIBUTE, { env: { DATABASE_URL: url } });
  await interrupted.until(/ (message)\n/);
  await interrupted.stop('SIGKILL');
  expect(await contents(url)).toEqual(rows);
  expect(await placements(url)).toEqual({});

  expect(await distribute(url)).toMatchObject({ code: 0, stdout: expect.stringContaining('is distributed.') });
  expect(await placements(url)).toEqual(DECLARED);
  expect(await contents(url)).toEqual(rows);
  expect(await runOn(url, `${CENSUS} order by 1, 2, 3`)).toEqual(census);
  expect(await runOn(url, `select pg_relation_size('teslim.message')::int as left`)).toEqual([{ left: 0 }]);
  expect(JSON.parse((await distribute(url, '--json')).stdout)).toMatchObject({ distributed: true, changed: false });

  const after = await createWorld(open(url));
  await after.advance('1h');
  expect(await runOn(url, 'select status, count(*)::int from teslim.delivery group by 1')).toEqual([
    { status: 'succeeded', count: 12 },
  ]);
  await after.close();
  await before.close();
});

test('a role that is no superuser distributes, and the settings that statements rely on reach the nodes', async ({
  skip,
}) => {
  needCitus(skip);
  const { name, url: adminUrl, nodes } = await createOnEveryServer();
  await joinNodes(adminUrl, nodes);
  await runOn(adminUrl, `create role ${name} login`);
  await runOn(adminUrl, `grant create on database ${name} to ${name}`);
  const hostile = {
    timezone: 'Europe/Istanbul',
    statement_timeout: '1min',
    enable_seqscan: 'on',
    enable_indexscan: 'off',
  };
  for (const [setting, value] of Object.entries(hostile))
    await runOn(adminUrl, `alter database ${name} set ${setting} = '${value}'`);
  const url = adminUrl.replace('teslim@', `${name}@`);
  expect(await distribute(url)).toMatchObject({ code: 0, stderr: '' });

  const { db } = open(url);
  // Citus leaves a function of a column to the node.
  const names = [
    'timezone',
    'statement_timeout',
    'enable_seqscan',
    'enable_indexscan',
    'synchronous_commit',
    'enable_hashjoin',
  ];
  for (const setting of names)
    await db.sql(`insert into teslim.census (subject, name, count) values ('', $1, 0)`, [setting]);
  const READ = `select string_agg(current_setting(name), ' ' order by id) as found from teslim.census where app_id = ''`;
  expect(await db.sql(READ)).toEqual([{ found: 'UTC 0 off on on on' }]);
  expect(await db.sqlTransaction((sql) => sql(READ), BY_KEY)).toEqual([{ found: 'UTC 0 off on on off' }]);
  expect(await runOn(url, 'show timezone'), 'other programs on the coordinator').toEqual([
    { TimeZone: 'Europe/Istanbul' },
  ]);
});

const LATER = `
  CREATE TABLE "remark" (
    "app_id" TEXT COLLATE "C" NOT NULL, "endpoint_id" TEXT COLLATE "C" NOT NULL, "sealed" TEXT,
    CONSTRAINT "remark_pkey" PRIMARY KEY ("app_id", "endpoint_id")
  );
  ALTER TABLE "remark" ADD FOREIGN KEY ("app_id") REFERENCES "application" ("id") ON DELETE CASCADE;
  ALTER TABLE "remark" ADD FOREIGN KEY ("app_id", "endpoint_id") REFERENCES "endpoint" ("app_id", "id") ON DELETE CASCADE;
  CREATE TABLE "logo" ("app_id" TEXT COLLATE "C" PRIMARY KEY REFERENCES "application" ON DELETE CASCADE);
  INSERT INTO "logo" SELECT id FROM "application";
  ALTER TABLE "endpoint" ADD COLUMN "colour" TEXT NOT NULL DEFAULT 'red';
  CREATE INDEX "endpoint_colour" ON "endpoint" ("colour");
  UPDATE "endpoint" SET "colour" = 'blue'`;

test('a later migration adds a table, a column and an index, on a cluster as on one server', async ({ skip }) => {
  need('postgresql', skip);
  const { url, connections, drop } = await createDatabase();
  onTestFinished(drop);
  const query = async (text) => (await connections.pool.query(text)).rows;
  await query(`insert into application (id, name, environment, policy, policy_since, created_at, updated_at)
    values ('a', 'Lale', 'sandbox', 'standard', now(), now(), now())`);
  await query(`insert into endpoint (app_id, id, url, sealed, format, policy_since, max_concurrency, created_at, updated_at)
    values ('a', 'e', '', '', 'payload', now(), 1, now(), now())`);
  const dir = scratchFolder();
  cpSync(MIGRATIONS_DIR, dir, { recursive: true });
  mkdirSync(join(dir, '9999_later'));
  writeFileSync(join(dir, '9999_later/migration.sql'), LATER);

  const declared = { ...PLACEMENTS, distributed: [...PLACEMENTS.distributed, 'remark', 'logo'] };
  expect(await migrate(connections.directPool, log, dir, undefined, declared)).toEqual(['9999_later']);
  expect(await query('select * from logo')).toEqual([{ app_id: 'a' }]);
  await query(`insert into remark values ('a', 'e', 'old.text')`);
  expect(await query('select colour from remark join endpoint e using (app_id) where e.id = endpoint_id')).toEqual([
    { colour: 'blue' },
  ]);
  await expect(query(`insert into remark values ('a', 'other')`)).rejects.toMatchObject({ code: '23503' });
  await query(`insert into setting values ('current-key', 'new')`);
  await expect(query(`update remark set sealed = 'old.again'`)).rejects.toMatchObject({ code: 'TS001' });
  if (CITUS_BINDIR) expect(await placements(url)).toEqual({ ...DECLARED, remark: 'distributed', logo: 'distributed' });
});
