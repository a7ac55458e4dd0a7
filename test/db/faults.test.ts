import pg from 'pg';
import { expect, test } from 'vitest';
import { isPassingFault, sqlStateOf } from '@/lib/base/db/faults';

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
