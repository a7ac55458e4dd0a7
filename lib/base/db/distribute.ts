import pg from 'pg';
import type { Logger } from 'pino';
import { CommandError } from '@/lib/base/errors';
import { isLockTimeout } from './faults';
import { LOCK_SCHEMA } from './migrate';
import { setUpNodes } from './node-settings';
import { ALLOW_TRIGGERS, hasCitus, isDistributed, placeTables } from './place-tables';
import { PLACEMENTS } from './placement';
import { NARROW_TO_SHARD } from './shards';

/** The nodes that take shards. `bytes` is what the tables that would move hold, with their indexes. */
export type Cluster = { nodes: string[]; distributed: boolean; bytes: number };

const SERVERS = `
  select format('%s:%s', nodename, nodeport) as address, groupid = 0 as "isCoordinator", shouldhaveshards as "takesShards"
  from pg_dist_node where noderole = 'primary' and isactive order by nodeid`;

type Server = { address: string; isCoordinator: boolean; takesShards: boolean };

const BYTES = `
  select coalesce(sum(pg_total_relation_size(to_regclass('teslim.' || name))), 0)::float8 as bytes from unnest($1::text[]) as name`;

const SILENT_NODES = `select format('%s:%s', nodename, nodeport) as address from run_command_on_workers('select 1') where not success`;

// A process reports every 10 seconds.
const RUNNING = `
  select host from teslim.process where seen_at > now() - interval '30 s'
  union select host from teslim.worker where seen_at > now() - interval '30 s' order by host`;

// Other programs that publish from SQL would queue behind a lock that is waited for.
const LOCK_WAIT = '30s';

function refusal(cause: string): CommandError {
  return new CommandError('conflict', `${cause} Nothing has been distributed.`);
}

/** Only reads. It refuses a database that is no cluster's coordinator, or that has yet to move to a node which does not answer. */
export async function inspectCluster(pool: pg.Pool): Promise<Cluster> {
  if (!(await hasCitus(pool)))
    throw refusal('This database does not have the extension citus. docs/cluster.md says how to set a cluster up.');
  const { rows: servers } = await pool.query<Server>(SERVERS);
  const nodes = servers.filter((server) => !server.isCoordinator && server.takesShards).map(({ address }) => address);
  if (nodes.length === 0) throw refusal('This cluster has no nodes that take shards. Add them with citus_add_node.');
  if ((await pool.query('select from pg_dist_local_group where groupid <> 0')).rows.length > 0)
    throw refusal('DATABASE_URL leads to a node of the cluster. Name its coordinator.');
  const coordinator = servers.find(({ isCoordinator }) => isCoordinator);
  if (!coordinator) throw refusal('The nodes do not know their coordinator. Name it with citus_set_coordinator_host.');
  if (coordinator.takesShards)
    throw refusal('The coordinator is set to take shards. Turn shouldhaveshards off with citus_set_node_property.');
  if (await isDistributed(pool)) return { nodes, distributed: true, bytes: 0 };
  const silent = (await pool.query<{ address: string }>(SILENT_NODES)).rows.map(({ address }) => address);
  if (silent.length > 0) throw refusal(`This role cannot connect to ${silent.join(', ')}.`);
  const [size] = (await pool.query<{ bytes: number }>(BYTES, [[...PLACEMENTS.distributed, ...PLACEMENTS.reference]]))
    .rows;
  return { nodes, distributed: false, bytes: size?.bytes ?? 0 };
}

async function refuseIfInUse(client: pg.ClientBase): Promise<void> {
  const hosts = (await client.query<{ host: string }>(RUNNING)).rows.map(({ host }) => host);
  if (hosts.length > 0) {
    throw refusal(
      `Teslim is running on ${hosts.join(', ')}. Stop every process first. One that was killed counts as running for 30 seconds.`,
    );
  }
  if ((await client.query(`select from teslim.setting where name = 'upgrade'`)).rows.length > 0)
    throw refusal('The upgrade from release 0.1 has not finished. Run `teslim migrate` first.');
}

/** All at once and in the order of `teslim.publish`, so that a caller of that waits, and meets no deadlock. */
async function lockTables(client: pg.ClientBase): Promise<void> {
  const tables = [...PLACEMENTS.reference, ...PLACEMENTS.local, ...PLACEMENTS.distributed];
  await client.query(`set local lock_timeout = '${LOCK_WAIT}'`);
  await client.query(`lock table ${tables.map((name) => `teslim.${name}`).join(', ')}`);
}

function explain(error: unknown): never {
  if (isLockTimeout(error))
    throw refusal(`Another session has held a lock on Teslim's tables for ${LOCK_WAIT}. End it, and try again.`);
  if (!(error instanceof pg.DatabaseError)) throw error;
  throw refusal(`The cluster refused: ${[error.message, error.detail].filter(Boolean).join(': ').replace(/\.$/, '')}.`);
}

type Options = { shards: number; onTable?: (name: string) => void };

/**
 * Spreads a migrated installation over the nodes. It is one transaction, so an interruption leaves the installation as
 * it was, and a process that starts meanwhile waits for the end.
 */
export async function distribute(directPool: pg.Pool, log: Logger, { shards, onTable }: Options): Promise<void> {
  const client = await directPool.connect();
  async function moveTables(): Promise<void> {
    await client.query(`begin; ${LOCK_SCHEMA}; ${ALLOW_TRIGGERS}; set local enable_seqscan = on;
      set local citus.shard_count = ${shards}; set local citus.shard_replication_factor = 1`);
    await refuseIfInUse(client);
    await lockTables(client);
    await client.query(NARROW_TO_SHARD);
    await placeTables(client, PLACEMENTS, onTable);
  }
  try {
    await moveTables().catch(explain);
    await client.query('commit');
    await setUpNodes(client, log);
  } finally {
    // Closing the connection rolls back a transaction that is still open.
    client.release(true);
  }
}
