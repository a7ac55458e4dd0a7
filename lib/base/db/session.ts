import pg from 'pg';
import { READ_ONLY_SERVER, sqlStateOf } from './faults';
import { PLANNER } from './planning';

// A server, a database, a role and a URL can each change these, so none is taken as found.
const QUERY_SETTINGS = {
  // First, so that the limit does not end the rest.
  statement_timeout: '0',
  lock_timeout: '0',
  exit_on_error: 'off',
  quote_all_identifiers: 'off',
  // Prisma's adapter writes a time without its offset, and drops the offset when it reads one.
  timezone: 'UTC',
  // node-postgres reads and writes these forms alone.
  datestyle: 'ISO, MDY',
  intervalstyle: 'postgres',
  client_encoding: 'UTF8',
  bytea_output: 'hex',
  extra_float_digits: '1',
  array_nulls: 'on',
  // What the text of a statement means.
  standard_conforming_strings: 'on',
  transform_null_equals: 'off',
  'plpgsql.extra_errors': 'none',
  // When it is off, a role that does not own the queue's tables gets an error from them.
  row_security: 'on',
  ...PLANNER,
};

const SETTINGS = {
  // Citus would send the nodes the whole text that a `set local` came in, whatever else it holds.
  'citus.propagate_set_commands': 'none',
  ...QUERY_SETTINGS,
  // PostgreSQL's own names still come first. No other schema can lend a function or an operator.
  search_path: 'teslim',
  // Without Citus, PostgreSQL keeps these and ignores them. With several connections to one node, a transaction that
  // has read many shards could no longer write a reference table.
  'citus.multi_shard_modify_mode': 'sequential',
  'citus.node_connection_timeout': '3s',
};

const DEFAULTS = {
  // Locks, and `on conflict`, rely on each statement seeing what has been committed before it.
  default_transaction_isolation: 'read committed',
  default_transaction_read_only: 'off',
  // The connection that listens is idle for most of its life.
  idle_session_timeout: '0',
  idle_in_transaction_session_timeout: '0',
};

/** Citus opens the sessions on a cluster's nodes, and passes on no setting of ours. See node-settings.ts. */
export const NODE_SETTINGS = {
  ...QUERY_SETTINGS,
  ...DEFAULTS,
  transaction_timeout: '0',
  session_replication_role: 'origin',
  // For the lanes' reads, which are in no transaction that could carry it there: see `KEEP_PLANS`.
  enable_bitmapscan: 'off',
};

/**
 * No transaction of ours waits for anything but the database. One that does belongs to a frozen process,
 * whose locks would otherwise keep every other worker from taking over.
 */
export const LIMIT_IDLING = `set local idle_in_transaction_session_timeout = '10s'`;

/** Each `set local` after this holds on a cluster's nodes too. Its text must have no other kind of statement. */
export const REACH_NODES = 'set local citus.propagate_set_commands = local';

/**
 * Three settings depend on what is found. Every level of `synchronous_commit` but `off` reaches the disk, and some wait
 * for a standby too; it is set even to the level that it has, or a reload of the server's configuration would change it.
 * `transaction_timeout` came with version 17. As a `replica`, a session runs no trigger and no cascade, and only a
 * superuser may say that it is not one.
 */
function setAll(settings: Record<string, string>, scope: 'local' | 'session'): string {
  const sets = Object.entries(settings).map(([name, value]) => `set ${scope} ${name} = '${value}'`);
  const set = (name: string, value: string): string => `set_config('${name}', ${value}, ${scope === 'local'})`;
  return `${sets.join('; ')}; select
    ${set('synchronous_commit', `coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')`)},
    case when current_setting('transaction_timeout', true) is not null then ${set('transaction_timeout', `'0'`)} end,
    case when current_setting('session_replication_role') = 'replica' then ${set('session_replication_role', `'origin'`)} end`;
}

const BEGIN = 'begin isolation level read committed';

/** For a connection that has its backend to itself. */
export const SET_SESSION = `${BEGIN}; ${setAll({ ...SETTINGS, ...DEFAULTS }, 'session')}; commit`;

const BEGIN_SHARED = `${BEGIN}, read write; ${setAll(SETTINGS, 'local')}; ${LIMIT_IDLING}`;

const TIMED_OUT = '57014';
const SET_UP_TRIES = 5;

/** Runs the statements that make the settings. A short `statement_timeout` can end them before they have lifted it. */
export async function setUp(run: (text: string) => Promise<pg.QueryResult>, text: string): Promise<pg.QueryResult> {
  for (let tries = 1; ; tries++) {
    try {
      return await run(tries === 1 ? text : `rollback; ${text}`);
    } catch (error) {
      if (sqlStateOf(error) !== TIMED_OUT || tries === SET_UP_TRIES) throw error;
    }
  }
}

const STARTS = /^\s*begin\s*(;|$)/i;
const ENDS = /^\s*(commit|rollback)\s*$/i;

type Query = string | pg.QueryConfig;
type Callback = (error: unknown, result?: pg.QueryResult) => void;

/**
 * For a pooler in transaction mode, which lends a backend for one transaction, and would leave a session's settings on it
 * for other programs. So every transaction begins with the settings, and a statement outside any gets one of its own.
 */
export class SharedBackendClient extends pg.Client {
  private inTransaction = false;

  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- it stands for all of node-postgres's overloads
  override query(query: any, values?: any, callback?: any): any {
    const result = this.run(query as Query, values as unknown[] | undefined);
    if (!callback) return result;
    const done = callback as Callback;
    result.then((answer) => done(null, answer), done);
  }

  private async run(query: Query, values?: unknown[]): Promise<pg.QueryResult> {
    const text = typeof query === 'string' ? query : query.text;
    if (STARTS.test(text)) return this.begin(text.replace(STARTS, ''));
    if (this.inTransaction) {
      this.inTransaction = !ENDS.test(text);
      return super.query(query, values);
    }
    try {
      await this.begin('');
      const result = await super.query(query, values);
      await super.query('commit');
      return result;
    } catch (error) {
      await super.query('rollback').catch(() => {});
      throw error;
    } finally {
      this.inTransaction = false;
    }
  }

  private async begin(more: string): Promise<pg.QueryResult> {
    this.inTransaction = true;
    try {
      return await setUp((text) => super.query(text), `${BEGIN_SHARED}; ${more}`);
    } catch (error) {
      // A standby refuses `read write` as a feature that it lacks, which would pass for a fault of our own.
      if (error instanceof pg.DatabaseError && error.code === '0A000') error.code = READ_ONLY_SERVER;
      throw error;
    }
  }
}
