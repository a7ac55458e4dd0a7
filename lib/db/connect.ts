import pg from 'pg';
import type { Logger } from 'pino';
import type { Connections } from './database';

// How long a request waits for a connection before it is answered 503.
const CONNECT_TIMEOUT_MS = 3000;
// One each for LISTEN, the queue's fetch and its completions, the renewal of leases and the lanes' read, and one to spare.
const DIRECT_POOL_SIZE = 6;

// A prepared statement keeps its plan, and one made for a young table would scan all of it once a burst has filled it.
// JIT compiles any query that the planner overrates, such as a lane's read beside a large backlog, each time that it runs.
const PLAN_BY_INDEX = 'set enable_seqscan = off; set jit = off';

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
  const own: pg.PoolConfig = { onConnect: (client) => client.query(PLAN_BY_INDEX) };
  return {
    pool: createPool({ ...(!directUrl && own), connectionString: url, max: poolSize }, log),
    directPool: createPool({ ...own, connectionString: directUrl ?? url, max: DIRECT_POOL_SIZE }, log),
    preparedStatements: directUrl === undefined,
  };
}

export async function disconnect({ pool, directPool }: Connections): Promise<void> {
  await Promise.all([pool.end(), directPool.end()]);
}
