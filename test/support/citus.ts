import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { type ChildPostgres, startPostgres } from '@/cli/embedded/postgres';

/** The folder of a PostgreSQL that has Citus. */
export const CITUS_BINDIR = process.env.CITUS_BINDIR || undefined;

export const inDatabase = (serverUrl: string, name: string): string => serverUrl.replace(/\/\w+\?/, `/${name}?`);

/** Citus takes the folder of a server's socket for its host. */
export const hostOf = (url: string): string => new URL(url).searchParams.get('host') ?? '';

/** On a connection of its own. */
export async function runOn(url: string, statement: string, values?: unknown[]): Promise<pg.QueryResult['rows']> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement, values).finally(() => client.end())).rows;
}

/** A server that can be a coordinator or a node. Like every server of the tests, it has a socket and no port. */
export async function startCitus(
  dir: string,
  name: string,
  config: Record<string, string> = {},
): Promise<ChildPostgres> {
  mkdirSync(join(dir, name));
  const server = await startPostgres({
    programs: { dir: CITUS_BINDIR ?? '', major: 0 },
    dir: join(dir, name),
    config: {
      shared_preload_libraries: 'citus',
      max_prepared_transactions: '300',
      'citus.node_conninfo': 'sslmode=disable',
      ...config,
    },
  });
  // The rebalancer connects to its own server.
  await runOn(server.url, `alter system set citus.local_hostname = '${hostOf(server.url)}'`);
  await runOn(server.url, 'select pg_reload_conf()');
  return server;
}

/** Makes the database at `url` a coordinator, and that at each of `nodeUrls` its node. */
export async function joinNodes(url: string, nodeUrls: string[]): Promise<void> {
  await runOn(url, 'create extension if not exists citus');
  await runOn(url, 'select citus_set_coordinator_host($1, 5432)', [hostOf(url)]);
  for (const nodeUrl of nodeUrls) await addNode(url, nodeUrl);
}

export async function addNode(url: string, nodeUrl: string): Promise<void> {
  await runOn(nodeUrl, 'create extension citus');
  await runOn(url, 'select citus_add_node($1, 5432)', [hostOf(nodeUrl)]);
}

export type CitusCluster = { coordinator: ChildPostgres; nodes: ChildPostgres[]; close(): Promise<void> };

/** Servers of the caller's own, in `dir`, whose databases `postgres` are joined. */
export async function startCluster(dir: string, size: number, config: Record<string, string>): Promise<CitusCluster> {
  const starting = Array.from({ length: size }, (_, index) => startCitus(dir, `node-${index + 1}`, config));
  const [coordinator, ...nodes] = await Promise.all([startCitus(dir, 'coordinator', config), ...starting]);
  await joinNodes(
    coordinator.url,
    nodes.map(({ url }) => url),
  );
  return {
    coordinator,
    nodes,
    close: async () => void (await Promise.all([coordinator, ...nodes].map((each) => each.close()))),
  };
}

/** Selects the applications whose rows are on the node whose host is $1. */
export const APPLICATIONS_ON_NODE = `
  with known as materialized (select id, uid from teslim.application where deleted_at is null)
  select id, uid from known join pg_dist_shard_placement on shardid = get_shard_id_for_distribution_column('teslim.lane', id)
  where nodename = $1`;
