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
export function startCitus(dir: string, name: string, config: Record<string, string> = {}): Promise<ChildPostgres> {
  mkdirSync(join(dir, name));
  return startPostgres({
    programs: { dir: CITUS_BINDIR ?? '', major: 0 },
    dir: join(dir, name),
    config: {
      shared_preload_libraries: 'citus',
      max_prepared_transactions: '300',
      'citus.node_conninfo': 'sslmode=disable',
      ...config,
    },
  });
}

/** Makes the database at `url` a coordinator, and that at each of `nodeUrls` its node. */
export async function joinNodes(url: string, nodeUrls: string[]): Promise<void> {
  await Promise.all([url, ...nodeUrls].map((each) => runOn(each, 'create extension if not exists citus')));
  await runOn(url, 'select citus_set_coordinator_host($1, 5432)', [hostOf(url)]);
  for (const nodeUrl of nodeUrls) await runOn(url, 'select citus_add_node($1, 5432)', [hostOf(nodeUrl)]);
}
