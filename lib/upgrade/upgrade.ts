import pg from 'pg';
import type { Logger } from 'pino';
import { type Connections, openDatabase, type Sql } from '@/lib/base/db/database';
import { isLockTimeout } from '@/lib/base/db/faults';
import { untilUnlocked } from '@/lib/base/db/locked';
import { explainRights, migrate, MIGRATIONS_DIR, needsOwner } from '@/lib/base/db/migrate';
import { CommandError } from '@/lib/base/errors';
import type { Vault } from '@/lib/base/secrets/vault';
import { cannotUpgrade, refuseBadRows, refuseDependents, refuseOldProcesses } from './checks';
import { handOverGrants, listRelations } from './grants';
import { type Estimate, estimate, isSmall, SMALL_ROWS } from './size';
import { readStage, type Stage, withOldTables } from './stage';
import { countUnmoved, type Step, stepsAfterStart, stepsBeforeStart, unmovedText } from './steps';
import { sqlOn, withTurn } from './turn';

export type Progress = ({ of: 'estimate' } & Estimate) | Step | { of: 'waiting' | 'ready' };

export type Options = {
  /** Without the one that opens the endpoints' secrets, a worker masks the old responses later. */
  vault: Vault | null;
  /** For `teslim migrate`: whatever the size, and to the end. */
  whole?: boolean;
  report?(progress: Progress): void | Promise<void>;
  batch?: number;
};

function tooLarge(): CommandError {
  return new CommandError(
    'conflict',
    `This database is of release 0.1, and has more than ${SMALL_ROWS.toLocaleString('en')} messages, deliveries, attempts or counters. Run \`teslim migrate\`, and start Teslim when that says so.`,
  );
}

const IS_FORMAT_1 = `select from pg_class where oid = to_regclass('teslim.delivery') and relkind = 'r'`;

// Other programs that publish from SQL would queue behind a lock that is waited for.
const LOCK_WAIT = '30s';

// PostgreSQL's codes for a table or a column that something depends on, and for a broken constraint.
const IN_THE_WAY = /^(2BP01|0A000|23)/;

function explain(error: unknown): never {
  if (isLockTimeout(error))
    throw cannotUpgrade(`Another session has held a lock on Teslim's tables for ${LOCK_WAIT}. End it, and try again.`);
  if (!(error instanceof pg.DatabaseError && IN_THE_WAY.test(error.code ?? ''))) throw error;
  const detail = error.detail?.replaceAll('\n', '; ') ?? error.where ?? '';
  throw cannotUpgrade(`First remove or mend what is in the way: ${error.message} (${detail}).`);
}

async function applyChecked(sql: Sql, apply: () => Promise<void>, { whole }: Options): Promise<void> {
  if ((await sql(IS_FORMAT_1)).length === 0) return apply();
  await refuseOldProcesses(sql);
  await sql(`set local lock_timeout = '${LOCK_WAIT}'`);
  const small = await isSmall(sql, '');
  if (!small && !whole) throw tooLarge();
  await refuseBadRows(sql, { small });
  await refuseDependents(sql);
  const before = await listRelations(sql);
  await apply();
  await handOverGrants(sql, before);
}

async function moveOldRows({ directPool }: Connections, options: Options): Promise<void> {
  const { vault, whole, report = (): void => {}, batch = 2000 } = options;
  const db = openDatabase({ pool: directPool, directPool, preparedStatements: false });
  const found = await readStage(db.sql);
  if (found === 'done' || (found !== 'pending' && !whole)) return;
  if (!whole && (await withOldTables(db, (sql) => isSmall(sql, 'old_'))) === false) throw tooLarge();
  const walker = { db, vault, batch, connections: 2 };

  /** Takes the steps, or sees another process take them. */
  async function getPast(stages: Stage[], steps: (session: Sql) => AsyncGenerator<Step>): Promise<void> {
    const isPast = async (): Promise<boolean> => !stages.includes(await readStage(db.sql));
    await untilUnlocked(async () => {
      const turn = await withTurn(directPool, async (session) => {
        if (!(await isPast())) for await (const step of steps(session)) await report(step);
      });
      if (turn !== 'locked' || (await isPast())) return;
      await report({ of: 'waiting' });
      return turn;
    });
  }

  const size = await withOldTables(db, estimate);
  if (size) await report({ of: 'estimate', ...size });
  await getPast(['pending'], () => stepsBeforeStart(walker));
  await report({ of: 'ready' });
  await getPast(['history', 'moved'], (session) => stepsAfterStart(walker, session));
  if ((await readStage(db.sql)) !== 'done')
    throw needsOwner('the history has moved, but it may not drop the old tables');
  const unmoved = await countUnmoved(db.sql);
  if (unmoved > 0) throw new CommandError('conflict', unmovedText(unmoved));
}

/** Applies the migrations and names them. Then it moves the rows of release 0.1, if there are any. Callers may race. */
export async function upgrade(connections: Connections, log: Logger, options: Options): Promise<string[]> {
  const applied = await migrate(connections.directPool, log, MIGRATIONS_DIR, (client, apply) =>
    applyChecked(sqlOn(client), apply, options).catch(explain),
  );
  await moveOldRows(connections, options).catch(explainRights);
  return applied;
}
