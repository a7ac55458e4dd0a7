import pg from 'pg';
import type { Logger } from 'pino';
import type { Connections } from './database';
import { ON_CONNECT, ON_DIRECT_CONNECT } from './planning';

// How long a request waits for a connection before it is answered 503.
const CONNECT_TIMEOUT_MS = 3000;
// One each for LISTEN, the queue's fetch and its completions, the lanes' read, and the renewal and the release of leases.
const DIRECT_POOL_SIZE = 6;

/** A pool that outlives its connections: unheard, the error of a lost one would end the process. */
export function createPool(config: pg.PoolConfig, log: Logger): pg.Pool {
  const pool = new pg.Pool({
    application_name: 'teslim',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    ...config,
  });
  pool.on('error', (err) => log.debug({ err }, 'Lost an idle database connection'));
  pool.on('connect', (client) => client.on('error', (err) => log.debug({ err }, 'Lost a database connection')));
  return pool;
}

/** A `directUrl` says that `url` leads through a pooler. Nothing connects until the first query. */
export function connect(
  { url, directUrl, poolSize = 10 }: { url: string; directUrl?: string; poolSize?: number },
  log: Logger,
): Connections {
  // A pooler's backends are shared, so a setting would stay behind for other programs.
  const own: pg.PoolConfig = { onConnect: (client) => client.query(ON_CONNECT) };
  const direct: pg.PoolConfig = { onConnect: (client) => client.query(ON_DIRECT_CONNECT) };
  return {
    pool: createPool({ ...(!directUrl && own), connectionString: url, max: poolSize }, log),
    directPool: createPool({ ...direct, connectionString: directUrl ?? url, max: DIRECT_POOL_SIZE }, log),
    preparedStatements: directUrl === undefined,
  };
}

export async function disconnect({ pool, directPool }: Connections): Promise<void> {
  await Promise.all([pool.end(), directPool.end()]);
}
