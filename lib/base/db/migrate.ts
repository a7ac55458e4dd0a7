import { runMigrations } from 'graphile-worker';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type pg from 'pg';
import type { Logger } from 'pino';
import { CommandError } from '@/lib/base/errors';
import { QUEUE_SCHEMA, TASK_NAMES } from '@/lib/base/jobs/add-jobs';
import { queueLog } from '@/lib/base/log';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { sqlStateOf } from './faults';
import { setUpNodes } from './node-settings';
import { ALLOW_TRIGGERS, isDistributed, placeTables, undoNarrowing } from './place-tables';
import { PLACEMENTS, type Placements } from './placement';
import { restoreSafeguards } from './safeguards';
import { splitStatements } from './statements';

export const MIGRATIONS_DIR = join(PACKAGE_ROOT, 'prisma/migrations');

/** Every start takes it, so none begins while the schema changes. */
export const LOCK_SCHEMA = `select pg_advisory_xact_lock(hashtext('teslim.migrate'))`;

type Migration = { name: string; sql: string; checksum: string };

/** Runs in the migrations' transaction, if some are missing. What it throws leaves the database as it was. */
export type Around = (client: pg.PoolClient, apply: () => Promise<void>) => Promise<void>;

// Prisma's own table, so that `prisma migrate status` agrees with it, but in our schema: the one in `public` may be another's.
const CREATE_HISTORY = `create table teslim._prisma_migrations (
  id varchar(36) primary key,
  checksum varchar(64) not null,
  finished_at timestamptz,
  migration_name varchar(255) not null,
  logs text,
  rolled_back_at timestamptz,
  started_at timestamptz not null default now(),
  applied_steps_count integer not null default 0
)`;

function readMigrations(dir: string): Migration[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => {
      const sql = readFileSync(join(dir, name, 'migration.sql'), 'utf8');
      return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
    });
}

/** Asks first, because `create … if not exists` needs the right to create even where there is nothing to do. */
async function readHistory(client: pg.PoolClient): Promise<Omit<Migration, 'sql'>[]> {
  const { rows } = await client.query<{ schema: string | null; history: string | null }>(
    `select to_regnamespace('teslim') as schema, to_regclass('teslim._prisma_migrations') as history`,
  );
  if (!rows[0]?.schema) await client.query('create schema teslim');
  if (!rows[0]?.history) await client.query(CREATE_HISTORY);
  const history = await client.query<Omit<Migration, 'sql'>>(
    'select migration_name as name, checksum from teslim._prisma_migrations where rolled_back_at is null',
  );
  return history.rows;
}

/** While a migration is missing, any worker that reports is of an older release, and would break on the new schema. */
async function refuseLiveWorkers(client: pg.PoolClient): Promise<void> {
  const { rows } = await client.query<{ host: string }>(
    `select distinct host from teslim.worker where seen_at > now() - interval '30 s' order by host`,
  );
  if (rows.length === 0) return;
  throw new CommandError(
    'conflict',
    `An older Teslim is still running on ${rows.map(({ host }) => host).join(', ')}. Stop every process, then migrate, then start the new ones. One that was killed counts as running for 30 seconds.`,
  );
}

/** Runs one of a migration's statements. */
type Run = (statement: string) => Promise<void>;

async function applyEach(client: pg.PoolClient, migrations: Migration[], run: Run): Promise<void> {
  // Unlike Teslim's own statements, a migration's are meant to read whole tables.
  await client.query('set local enable_seqscan = on');
  for (const { name, sql, checksum } of migrations) {
    for (const statement of splitStatements(sql)) await run(statement);
    await client.query(
      `insert into teslim._prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       values (gen_random_uuid(), $1, $2, now(), 1)`,
      [checksum, name],
    );
  }
}

async function applyMissing(
  client: pg.PoolClient,
  migrations: Migration[],
  around: Around,
  run: Run,
): Promise<string[]> {
  const history = await readHistory(client);
  for (const { name, checksum } of history) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known)
      throw new CommandError(
        'conflict',
        `The database is newer than this Teslim: it has migration ${name}. Upgrade Teslim.`,
      );
    if (known.checksum !== checksum)
      throw new CommandError('conflict', `Migration ${name} has changed since this database applied it.`);
  }
  const missing = migrations.filter(({ name }) => !history.some((applied) => applied.name === name));
  if (missing.length === 0) return [];
  if (history.length > 0) await refuseLiveWorkers(client);
  await around(client, () => applyEach(client, missing, run));
  return missing.map(({ name }) => name);
}

export function needsOwner(cause: string): CommandError {
  return new CommandError(
    'forbidden',
    `This role cannot bring the database up to date: ${cause}. Run \`teslim migrate\` as the role that owns the schemas, or may create them, and give this one the grants under "Two roles" in docs/operations.md.`,
  );
}

/** For `catch`. */
export function explainRights(error: Error): never {
  throw sqlStateOf(error) === '42501' ? needsOwner(error.message) : error;
}

async function bringUpToDate(
  directPool: pg.Pool,
  log: Logger,
  dir: string,
  around: Around,
  placements: Placements,
): Promise<string[]> {
  await runMigrations({ pgPool: directPool, schema: QUEUE_SCHEMA, logger: queueLog(log) });
  const client = await directPool.connect();
  try {
    await client.query(`begin; ${LOCK_SCHEMA}`);
    const distributed = await isDistributed(client);
    if (distributed) await client.query(ALLOW_TRIGGERS);
    const run: Run = async (statement) => {
      await client.query(statement);
      // At once, since Citus refuses a foreign key to a distributed table from one that is not.
      if (distributed) await placeTables(client, placements);
    };
    const applied = await applyMissing(client, readMigrations(dir), around, run);
    if (!distributed) await undoNarrowing(client);
    const [wanting] = await restoreSafeguards(client);
    if (wanting) throw needsOwner(`it may not ${wanting}`);
    // The first job of a task would register it, and hold that row's lock against every other publisher until it commits.
    await client.query(
      `insert into ${QUEUE_SCHEMA}._private_tasks (identifier)
       select unnest($1::text[]) except select identifier from ${QUEUE_SCHEMA}._private_tasks on conflict do nothing`,
      [TASK_NAMES],
    );
    await client.query('commit');
    await setUpNodes(client, log);
    client.release();
    return applied;
  } catch (error) {
    // Closing the connection rolls the transaction back.
    client.release(true);
    throw error;
  }
}

/**
 * Brings the queue's schema and ours up to date, and names the migrations that it applied. Callers may race.
 * A database that may hold an older release's rows needs `upgrade` of lib/upgrade, which calls this.
 */
export function migrate(
  directPool: pg.Pool,
  log: Logger,
  dir = MIGRATIONS_DIR,
  around: Around = (_, apply) => apply(),
  placements = PLACEMENTS,
): Promise<string[]> {
  return bringUpToDate(directPool, log, dir, around, placements).catch(explainRights);
}
