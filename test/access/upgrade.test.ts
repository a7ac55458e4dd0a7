import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '@/test/support/world';

const migration = (name) => readFileSync(`prisma/migrations/${name}/migration.sql`, 'utf8');

/** In the order of their making: id, the maker's name as release 0.1 stored it, the application, and the expiry. */
const KEYS = [
  ['by-setting', 'TESLIM_API_KEY', null, null],
  ['by-operator', 'operator@example.com', null, null],
  ['by-developer', 'developer@example.com', 'app', null],
  ['by-key', 'by-operator', 'app', null],
  ['twin-1', 'TESLIM_API_KEY', null, null],
  ['twin-2', 'TESLIM_API_KEY', null, null],
  ['by-a-twin', 'twin', null, null],
  ['brief', 'TESLIM_API_KEY', null, '2100-01-01Z'],
  ['by-brief', 'brief', null, null],
  ['by-demoted', 'developer@example.com', null, null],
  ['below-demoted', 'by-demoted', 'app', null],
  ['by-removed', 'removed@example.com', 'app', null],
  ['by-deleted', 'deleted@example.com', 'app', null],
  ['by-revoked', 'a revoked key', null, null],
  ['rotated', 'rotated', null, null],
  ['by-rotated', 'rotated', 'app', null],
  ['ran-out', 'TESLIM_API_KEY', null, '2026-03-01Z'],
  ['successor', 'ran-out', null, null],
  ['leavers', 'deleted@example.com', null, '2026-03-01Z'],
  ['below-leavers', 'leavers', null, null],
];

test("release 0.1's keys get their makers, and only what stems from a user who has left expires", async ({ world }) => {
  const rows = await world.ctx.db.sqlTransaction(async (sql) => {
    await sql('create schema released');
    await sql('set local search_path = released');
    // Several statements at once cannot be a prepared one.
    const run = (text: string) => sql(`do $run$ begin execute $text$${text}$text$; end $run$`);
    await run(migration('0001_init').split('CREATE TABLE "rate_window"')[0]);
    await run(`
      insert into account (id, email, operator, created_at)
      select name, name || '@example.com', name = 'operator', '2026-01-01Z'
      from unnest(array['operator', 'developer', 'removed']) name;
      insert into member values ('app', 'developer', false, '2026-01-01Z');
      insert into link (id, hash, purpose, user_id, created_at, expires_at)
      values ('invitation', '', 'invitation', 'developer', '2026-01-01Z', '2100-01-01Z')`);
    for (const [n, key] of KEYS.entries()) {
      await sql(
        `insert into token (id, kind, name, created_by, app_id, expires_at, created_at)
         values ($1, 'key', regexp_replace($1, '-[0-9]', ''), $2, $3, $4, $5)`,
        [...key, new Date(Date.UTC(2026, 1, n + 1))],
      );
    }
    await run(migration('0003_makers'));
    const found = await sql(`
      select id, coalesce(maker_user_id, maker_key_id) as maker, extract(year from expires_at at time zone 'UTC')::int as ends
      from (select id, maker_user_id, maker_key_id, expires_at from token
        union all select id, maker_user_id, maker_key_id, expires_at from link) made`);
    await sql('drop schema released cascade');
    return found;
  });
  expect(Object.fromEntries(rows.map(({ id, maker, ends }) => [id, [maker, ends]]))).toEqual({
    'by-setting': [null, null],
    'by-operator': ['operator', null],
    'by-developer': ['developer', null],
    'by-key': ['by-operator', null],
    'twin-1': [null, null],
    'twin-2': [null, null],
    'by-a-twin': [null, null],
    brief: [null, 2100],
    'by-brief': ['brief', 2100],
    'by-demoted': ['developer', 2026],
    'below-demoted': ['by-demoted', 2026],
    'by-removed': ['removed', 2026],
    'by-deleted': [null, 2026],
    'by-revoked': [null, null],
    rotated: [null, null],
    'by-rotated': ['rotated', null],
    'ran-out': [null, 2026],
    successor: [null, null],
    leavers: [null, 2026],
    'below-leavers': ['leavers', 2026],
    invitation: ['developer', 2100],
  });
});
