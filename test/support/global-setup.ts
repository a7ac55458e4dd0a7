import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { connect, disconnect } from '@/lib/base/db/connect';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';

/** One throwaway server for the whole run, with the migrated database `template` that each test copies. */
export default async function setup(project) {
  const programs = findPostgres();
  if (!programs) return;
  const dir = mkdtempSync(join(tmpdir(), 'teslim-test-'));
  const config = {
    fsync: 'off',
    synchronous_commit: 'off',
    full_page_writes: 'off',
    max_connections: '300',
  };
  const server = await startPostgres({ programs, dir, config });

  const admin = new pg.Client(server.url);
  await admin.connect();
  await admin.query('create database template');
  await admin.end();
  const log = createLog('warn');
  const connections = connect({ url: server.url.replace('/postgres?', '/template?') }, log);
  await migrate(connections.directPool, log);
  await disconnect(connections);

  project.provide('postgresUrl', server.url);
  return async () => {
    await server.stop('SIGQUIT');
    await server.close();
    rmSync(dir, { recursive: true, force: true });
  };
}
