import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from 'vitest';
import { migrate, MIGRATIONS_DIR } from '@/lib/base/db/migrate';
import { splitStatements } from '@/lib/base/db/statements';
import { createLog } from '@/lib/base/log';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

const log = createLog('silent');

const test = base.extend({
  pool: async ({ skip }, use) => {
    need('postgresql', skip);
    const database = await createDatabase({ empty: true });
    await use(database.connections.directPool);
    await database.drop();
  },
  /** Makes a copy of the migrations with one more. */
  withNext: async ({}, use) => {
    const dir = mkdtempSync(join(tmpdir(), 'teslim-migrations-'));
    cpSync(MIGRATIONS_DIR, dir, { recursive: true });
    mkdirSync(join(dir, '9999_next'));
    await use((sql) => {
      writeFileSync(join(dir, '9999_next/migration.sql'), sql);
      return dir;
    });
    rmSync(dir, { recursive: true });
  },
});

test('racing processes apply each migration once, and leave the public schema alone', async ({ pool }) => {
  const applied = (await Promise.all([migrate(pool, log), migrate(pool, log), migrate(pool, log)])).flat();
  expect(applied.filter((name) => name === '0001_init')).toHaveLength(1);
  const { rows } = await pool.query(`select relname from pg_class where relnamespace = 'public'::regnamespace`);
  expect(rows).toEqual([]);
});

test('a newer or an edited history is refused', async ({ pool, withNext }) => {
  await migrate(pool, log, withNext('create table later (id int)'));
  await expect(migrate(pool, log)).rejects.toThrow('newer than this Teslim: it has migration 9999_next');
  await expect(migrate(pool, log, withNext('create table other (id int)'))).rejects.toThrow('9999_next has changed');
});

test('a migration that fails leaves nothing behind', async ({ pool, withNext }) => {
  await migrate(pool, log);
  await expect(migrate(pool, log, withNext('create table later (id int); select 1/0'))).rejects.toThrow('division');
  expect(await migrate(pool, log, withNext('create table later (id int)'))).toEqual(['9999_next']);
});

test('a semicolon ends a statement only outside comments and quotes', () => {
  const statements = [
    `-- It's; a comment\nselect ';', 'it''s;', E'\\';', '\\' as ";"`,
    ` /* ; */ do $$ begin perform $k$;$k$; end $$`,
    ' select $1',
  ];
  expect(splitStatements(`${statements.join(';')};\n`)).toEqual(statements);
});
