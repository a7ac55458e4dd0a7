import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { connect, disconnect } from '@/lib/base/db/connect';
import { distribute } from '@/lib/base/db/distribute';
import { migrate } from '@/lib/base/db/migrate';
import { NODE_SETTINGS } from '@/lib/base/db/session';
import { createLog } from '@/lib/base/log';
import { CITUS_BINDIR, inDatabase, joinNodes, runOn, startCitus } from './citus';

const CONFIG = { fsync: 'off', synchronous_commit: 'off', full_page_writes: 'off', max_connections: '300' };

// Citus runs a daemon for each database of each server.
const QUIET = {
  ...CONFIG,
  max_worker_processes: '64',
  'citus.recover_2pc_interval': '-1',
  'citus.defer_shard_delete_interval': '-1',
  'citus.background_task_queue_interval': '-1',
};

// A copy of a database does not have its roles' defaults, so the nodes have them as their own.
const NODE = { ...QUIET, ...NODE_SETTINGS, 'citus.distributed_deadlock_detection_factor': '-1' };

// Two on each node: applications meet in one shard, on one node, and on neither.
const SHARDS = 4;

/**
 * One throwaway server for the whole run, with the migrated database `template` that each test copies.
 * With CITUS_BINDIR, that server is the coordinator of two nodes, and `template` is distributed.
 */
export default async function setup(project) {
  const programs = findPostgres();
  if (!programs && !CITUS_BINDIR) return;
  const dir = mkdtempSync(join(tmpdir(), 'teslim-test-'));
  const servers = await Promise.all(
    CITUS_BINDIR
      ? [startCitus(dir, 'coordinator', QUIET), startCitus(dir, 'node-1', NODE), startCitus(dir, 'node-2', NODE)]
      : [startPostgres({ programs, dir, config: CONFIG })],
  );

  await Promise.all(servers.map(({ url }) => runOn(url, 'create database template')));
  const [url, ...nodeUrls] = servers.map((server) => inDatabase(server.url, 'template'));
  if (CITUS_BINDIR) await joinNodes(url, nodeUrls);
  const log = createLog('warn');
  const connections = connect({ url }, log);
  await migrate(connections.directPool, log);
  if (CITUS_BINDIR) await distribute(connections.directPool, log, { shards: SHARDS });
  await disconnect(connections);
  // Only a restart ends Citus's daemons, and a database that one is connected to cannot be copied.
  if (CITUS_BINDIR) {
    await Promise.all(servers.map((server) => server.stop()));
    await Promise.all(servers.map((server) => server.start()));
  }

  project.provide('postgresUrl', servers[0].url);
  project.provide(
    'nodeUrls',
    servers.slice(1).map((node) => node.url),
  );
  return async () => {
    for (const server of servers) {
      await server.stop('SIGQUIT');
      await server.close();
    }
    rmSync(dir, { recursive: true, force: true });
  };
}
