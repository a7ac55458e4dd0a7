import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { isPassingFault, isRowGone, isUniqueViolation, sqlStateOf } from '@/lib/base/db/faults';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

const internal = (message) => Object.assign(new pg.DatabaseError(message, 0, 'error'), { code: 'XX000' });

test('a session that cannot start on a full disk is a full disk, and no other internal error is', () => {
  expect(sqlStateOf(internal('could not write init file'))).toBe('53100');
  expect(isPassingFault(internal('could not write init file: No space left on device'))).toBe(true);
  expect(isPassingFault(internal('cache lookup failed for type 1'))).toBe(false);
});

test('a node that is lost during a commit is a passing fault', () => {
  expect(isPassingFault(internal('could not commit transaction for shard 102008 on any active node'))).toBe(true);
  expect(isPassingFault(internal('failure on connection marked as essential: node-1:5432'))).toBe(true);
});

test('an insert of many rows fails with the code of its cause, and counts each row once', async ({ skip }) => {
  need('postgresql', skip);
  const { connections, drop } = await createDatabase();
  onTestFinished(drop);
  const query = (text) => connections.pool.query(text).catch((error) => error);
  await query(`insert into application (id, name, environment, policy, policy_since, created_at, updated_at)
    select n, 'Lale', 'sandbox', 'standard', now(), now(), now() from generate_series(1, 5) as n`);
  expect((await query(`select sum(count)::int from census where subject = 'application'`)).rows).toEqual([{ sum: 5 }]);
  expect(isUniqueViolation(await query(`insert into cap select '1', '{}' from generate_series(1, 2)`))).toBe(true);
  expect(isRowGone(await query(`insert into cap select n, '{}' from generate_series(5, 6) as n`))).toBe(true);
});
