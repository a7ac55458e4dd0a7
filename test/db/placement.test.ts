import { test as base, expect } from 'vitest';
import { PLACEMENTS } from '@/lib/base/db/placement';
import { need } from '@/test/support/needs';
import { borrowDatabase } from '@/test/support/spare-database';

// What Citus asks of the schema, held where there is no Citus.

const test = base.extend({
  async sql({ skip }, use) {
    need('postgresql', skip);
    const { db, giveBack } = await borrowDatabase();
    await use(db.sql);
    await giveBack();
  },
});

const placementOf = (table) => Object.keys(PLACEMENTS).find((placement) => PLACEMENTS[placement].includes(table));

// On a coordinator, a shard is a table whose name ends in its number.
const TABLES = `
  select oid, relname::text as name from pg_class
  where relnamespace = 'teslim'::regnamespace and relkind in ('r', 'p') and relname !~ '_[0-9]{6}$'`;

const firstColumn = (table, columns) =>
  `(select attname from pg_attribute where attrelid = ${table} and attnum = ${columns})`;

const FOREIGN_KEYS = `
  select conname as name, source.name as source, target.name as target, confupdtype = 'c' as "cascadesUpdates",
    ${firstColumn('conrelid', 'conkey[1]')} as "from", ${firstColumn('confrelid', 'confkey[1]')} as "to"
  from pg_constraint join (${TABLES}) source on source.oid = conrelid join (${TABLES}) target on target.oid = confrelid
  where contype = 'f'`;

test('every table is declared once, as distributed, reference or local', async ({ sql }) => {
  const tables = (await sql(TABLES)).map(({ name }) => name);
  expect(Object.values(PLACEMENTS).flat().sort(), 'see lib/base/db/placement.ts').toEqual(tables.sort());
});

test('a distributed table has an app_id that compares as bytes, and every key starts with it', async ({ sql }) => {
  const keys = await sql(
    `select name, indexrelid::regclass::text as key, attname as first, attcollation::regcollation::text as collation
     from (${TABLES}) t left join pg_index on indrelid = t.oid and (indisunique or indisexclusion)
       left join pg_attribute on attrelid = t.oid and attnum = indkey[0]
     where name = any($1)`,
    [PLACEMENTS.distributed],
  );
  expect(keys.length).toBeGreaterThan(PLACEMENTS.distributed.length);
  expect(keys.filter(({ first, collation }) => first !== 'app_id' || collation !== '"C"')).toEqual([]);
});

test('a distributed table’s foreign keys start with app_id, and cascade no update', async ({ sql }) => {
  const keys = (await sql(FOREIGN_KEYS)).filter(({ source }) => placementOf(source) === 'distributed');
  const fits = ({ target, from, to, cascadesUpdates }) =>
    from === 'app_id' && !cascadesUpdates && (placementOf(target) === 'reference' || to === 'app_id');
  expect(keys.length).toBeGreaterThan(15);
  expect(keys.filter((key) => !fits(key))).toEqual([]);
});

test('a foreign key leads to a table of its own kind, or to a reference table', async ({ sql }) => {
  const fits = (source, target) => source === target || (target === 'reference' && source !== 'local-plain');
  const keys = await sql(FOREIGN_KEYS);
  expect(keys.filter(({ source, target }) => !fits(placementOf(source), placementOf(target)))).toEqual([]);
});
