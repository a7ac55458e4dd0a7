import pg from 'pg';

// Postgres's classes for a lost connection (08), a deadlock (40), exhausted resources (53), a shutdown (57P),
// a standby that is not yet promoted (25006) and a transaction that idled too long (25P03).
const PASSING_STATES = /^(08|40|53|57P|25006|25P03)/;
const SOCKET_CODES =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|ENOENT|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EMFILE|ENFILE)$/;
// Prisma's codes for a server that is out of reach, timed out or hung up, an exhausted pool, and a deadlock.
const PRISMA_CODES = /^P(1001|1002|1008|1017|2024|2028|2034|2037)$/;
// node-postgres gives these no code.
const DRIVER_MESSAGES =
  /Connection terminated|timeout exceeded when trying to connect|connection error|Query read timeout/;

export const READ_ONLY_SERVER = '25006';
export const DISK_FULL = '53100';

/** What the server calls an internal error or one of I/O, and only its words tell apart. */
const HIDDEN_STATES: [RegExp, string][] = [
  // On a full disk a new session can fail to write its cache of the catalog.
  [/^could not write init file/, DISK_FULL],
  // Citus has lost a node during a commit or a COPY, or a shard has moved under a statement.
  [
    /^(could not commit transaction|failure on connection marked|failed to (prepare transaction|(complete )?COPY))/,
    '08006',
  ],
  [/^could not find valid entry for shard/, '40001'],
  // Citus sends the rows of an `insert … select` to a node by COPY, and drops the code of the node's error.
  [/^duplicate key value violates/, '23505'],
  [/^insert or update on table .* violates foreign key/, '23503'],
  [/^canceling statement due to lock timeout/, '55P03'],
  [/^deadlock detected/, '40P01'],
  [/^terminating connection/, '57P01'],
  [/^could not extend file/, '53000'],
  [/^This value is not sealed with the current/, 'TS001'],
];

type Wrapped = { cause?: { originalCode?: string; originalMessage?: string }; meta?: { driverAdapterError?: Wrapped } };

/** PostgreSQL's code for an error, whether it came through node-postgres or through Prisma. */
export function sqlStateOf(error: unknown): string | undefined {
  const wrapped = error as Wrapped | null | undefined;
  const cause = (wrapped?.meta?.driverAdapterError ?? wrapped)?.cause;
  const [state, message] =
    error instanceof pg.DatabaseError ? [error.code, error.message] : [cause?.originalCode, cause?.originalMessage];
  if (state !== 'XX000' && state !== '58030') return state;
  return HIDDEN_STATES.find(([words]) => words.test(message ?? ''))?.[1] ?? state;
}

/** Whether the same work may well succeed if it is tried again: the fault lay with the database, not with the data. */
export function isPassingFault(error: unknown): boolean {
  const state = sqlStateOf(error);
  if (state) return PASSING_STATES.test(state);
  if (!(error instanceof Error)) return false;
  const code = 'code' in error ? String(error.code) : '';
  return SOCKET_CODES.test(code) || PRISMA_CODES.test(code) || DRIVER_MESSAGES.test(error.message);
}

/** Whether a cluster's node raised it, and not the server that Teslim is connected to. */
export function isFromNode(error: pg.DatabaseError): boolean {
  return error.where?.includes('while executing command on ') ?? false;
}

export function isUniqueViolation(error: unknown): boolean {
  return sqlStateOf(error) === '23505' || (error instanceof Error && 'code' in error && error.code === 'P2002');
}

export function isDeadlock(error: unknown): boolean {
  return sqlStateOf(error) === '40P01';
}

export function isLockTimeout(error: unknown): boolean {
  return sqlStateOf(error) === '55P03';
}

/** A row that the statement referred to was deleted after it had been read. */
export function isRowGone(error: unknown): boolean {
  return sqlStateOf(error) === '23503';
}
