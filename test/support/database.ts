import { randomBytes } from 'node:crypto';
import { inject, onTestFinished } from 'vitest';
import { connect, disconnect } from '@/lib/base/db/connect';
import { createLog } from '@/lib/base/log';
import { inDatabase, runOn } from './citus';

const serverUrl = inject('postgresUrl');
const nodeUrls = inject('nodeUrls') ?? [];

/**
 * A database of the caller's own, migrated unless `empty`. Call `need('postgresql', skip)` first.
 * On a cluster a migrated one is distributed, and an empty one is plain PostgreSQL.
 */
export async function createDatabase({ empty = false } = {}) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const servers = empty ? [serverUrl] : [serverUrl, ...nodeUrls];
  const administer = (statement) => Promise.all(servers.map((server) => runOn(server, statement)));
  await administer(`create database ${name} template ${empty ? 'template0' : 'template'} strategy file_copy`);
  const url = inDatabase(serverUrl, name);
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

/** An empty database on each server of the cluster, none of which knows the others. Call `needCitus(skip)` first. */
export async function createOnEveryServer() {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const servers = [serverUrl, ...nodeUrls];
  await Promise.all(servers.map((server) => runOn(server, `create database ${name} strategy file_copy`)));
  onTestFinished(
    async () => void (await Promise.all(servers.map((server) => runOn(server, `drop database ${name} with (force)`)))),
  );
  const [url, ...nodes] = servers.map((server) => inDatabase(server, name));
  return { name, url, nodes };
}

/** How many of the database's connections wait for a lock, on a cluster's nodes too. With `pid`, for one of that backend's. */
export async function waitingForLock(db, pid?: number, forMs = 0) {
  const whose = pid ? `and ${pid} = any(pg_blocking_pids(pid))` : '';
  const waiting = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' ${whose}
    and query_start < clock_timestamp() - interval '${forMs} ms'`;
  const name = new URL(db.directPool.options.connectionString).pathname.slice(1);
  const onNodes = nodeUrls.map((node) => runOn(node, waiting.replace('current_database()', '$1'), [name]));
  return (await Promise.all([db.directSql(waiting), ...onNodes])).flat().length;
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
