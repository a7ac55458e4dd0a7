import { PrismaPg } from '@prisma/adapter-pg';
import { createHash } from 'node:crypto';
import type pg from 'pg';
import { type Prisma, PrismaClient } from './generated/client';
import { forCitus, HAS_CITUS } from './planning';
import { LIMIT_IDLING, REACH_NODES } from './session';

/** Runs one statement and returns its rows. The text is a constant; whatever varies goes in `values`. */
export type Sql = <Row = never>(text: string, values?: unknown[]) => Promise<Row[]>;

/** One transaction, for Prisma and for SQL. This `sql` goes through Prisma, which cannot read a void or composite column. */
export type Transaction = { prisma: Prisma.TransactionClient; sql: Sql };

export type Connections = {
  pool: pg.Pool;
  /** For LISTEN, the queue, migrations, the heartbeat, and claiming and reading lanes, so that none of them waits behind ordinary work. */
  directPool: pg.Pool;
  /** False behind a transaction pooler and on PGlite, where connections share a backend. */
  preparedStatements: boolean;
};

export type Database = Connections & {
  prisma: PrismaClient;
  sql: Sql;
  directSql: Sql;
  transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
  /** For the hot paths: no Prisma, and prepared statements. `planning` is one of those in planning.ts. */
  sqlTransaction<T>(work: (sql: Sql) => Promise<T>, planning?: string): Promise<T>;
};

const statementNames = new Map<string, string>();

function statementName(text: string): string {
  const name = statementNames.get(text) ?? createHash('sha1').update(text).digest('hex');
  statementNames.set(text, name);
  return name;
}

const waitingForCommit = new WeakMap<Sql, (() => void)[]>();

/** Does `act` once the transaction of `sql` has committed, and never if it fails. Outside of one, at once. */
export function afterCommit(sql: Sql, act: () => void): void {
  const waiting = waitingForCommit.get(sql);
  if (waiting) waiting.push(act);
  else act();
}

export function openDatabase(connections: Connections): Database {
  const { pool, directPool, preparedStatements } = connections;
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool, { schema: 'teslim' }) });

  const sqlOn =
    (client: pg.Pool | pg.PoolClient): Sql =>
    async <Row>(text: string, values: unknown[] = []): Promise<Row[]> => {
      const name = preparedStatements ? statementName(text) : undefined;
      return (await client.query({ name, text, values })).rows as Row[];
    };

  let citus: boolean | undefined;
  /** Asked once: a process that ran before Citus came is stopped before the tables are distributed. */
  const hasCitus = async (): Promise<boolean> => (citus ??= (await pool.query(HAS_CITUS)).rows.length > 0);

  async function transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    const acts: (() => void)[] = [];
    const onCitus = citus ?? (await hasCitus());
    const result = await prisma.$transaction(
      async (tx) => {
        await tx.$executeRawUnsafe(LIMIT_IDLING);
        if (onCitus) await tx.$executeRawUnsafe(REACH_NODES);
        const sql: Sql = (text, values = []) => tx.$queryRawUnsafe(text, ...values);
        waitingForCommit.set(sql, acts);
        return work({ prisma: tx, sql });
      },
      { maxWait: 10_000, timeout: 60_000 },
    );
    for (const act of acts) act();
    return result;
  }

  async function sqlTransaction<T>(work: (sql: Sql) => Promise<T>, planning = ''): Promise<T> {
    const onCitus = citus ?? (await hasCitus());
    const client = await pool.connect();
    let broken: Error | undefined;
    // A checked-out client that loses its connection between statements emits an error, which unheard ends the process.
    const noteBreak = (error: Error): void => void (broken = error);
    client.on('error', noteBreak);
    try {
      await client.query(`begin; ${LIMIT_IDLING}; ${onCitus ? REACH_NODES : planning}`);
      if (onCitus && planning) await client.query(forCitus(planning));
      const sql = sqlOn(client);
      const acts: (() => void)[] = [];
      waitingForCommit.set(sql, acts);
      const result = await work(sql);
      await client.query('commit');
      for (const act of acts) act();
      return result;
    } catch (error) {
      await client.query('rollback').catch(noteBreak);
      throw broken ?? error;
    } finally {
      client.off('error', noteBreak);
      client.release(broken);
    }
  }

  return { ...connections, prisma, sql: sqlOn(pool), directSql: sqlOn(directPool), transaction, sqlTransaction };
}
