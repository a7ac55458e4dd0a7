import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { inject } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { createLog } from '@/lib/base/log';

const serverUrl = inject('postgresUrl');

async function administer(statement) {
  const admin = new pg.Client(serverUrl);
  await admin.connect();
  await admin.query(statement).finally(() => admin.end());
}

/** A database of the caller's own, migrated unless `empty`. Call `need('postgresql', skip)` first. */
export async function createDatabase({ empty = false } = {}) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await administer(`create database ${name} template ${empty ? 'template0' : 'template'} strategy file_copy`);
  const url = serverUrl.replace('/postgres?', `/${name}?`);
  const connections = connect({ url }, createLog('silent'));
  return {
    url,
    connections,
    async drop() {
      await disconnect(connections);
      await administer(`drop database ${name} with (force)`);
    },
  };
}

/** How many of the database's connections wait for a lock. */
export async function waitingForLock(db) {
  const waiting = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  return (await db.directSql(waiting)).length;
}

/** Runs `work` while another transaction holds the locks that `statement` takes. */
export async function whileLocked({ ctx }, statement, values, work) {
  const client = await ctx.db.directPool.connect();
  try {
    await client.query('begin');
    await client.query(statement, values);
    await work(client);
  } finally {
    await client.query('rollback');
    client.release();
  }
}
