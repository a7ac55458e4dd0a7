import pg from 'pg';
import type { Logger } from 'pino';
import type { Connections } from './database';
import { KEEP_PLANS } from './planning';
import { SET_SESSION, setUp, SharedBackendClient } from './session';

// How long a request waits for a connection before it is answered 503.
const CONNECT_TIMEOUT_MS = 3000;
// One each for LISTEN, the queue's fetch and its completions, the heartbeat, the lanes' rounds, and their release.
const DIRECT_POOL_SIZE = 6;

/** A pool that outlives its connections: unheard, the error of a lost one would end the process. */
export function createPool(config: pg.PoolConfig, log: Logger): pg.Pool {
  const pool = new pg.Pool({
    // Release 0.1 wrote it in lower case, which is how the upgrade knows that one's connections.
    application_name: 'Teslim',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    ...config,
  });
  pool.on('error', (err) => log.debug({ err }, 'Lost an idle database connection'));
  pool.on('connect', (client) => client.on('error', (err) => log.debug({ err }, 'Lost a database connection')));
  return pool;
}

/**
 * node-postgres checks the certificate under each of these modes, but warns in several lines that it will stop.
 * It takes `system`, which is libpq's word for the machine's own authorities, for the name of a file.
 */
function withCheckedTls(url: string): string {
  const known = url.replace(/(?<=[?&])sslrootcert=system(?=&|$)/, 'sslmode=verify-full');
  if (/[?&]uselibpqcompat=true/.test(known)) return known;
  return known.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, 'verify-full');
}

/** For an address that leads, or may lead, through a pooler in transaction mode. */
export function createSharedPool(url: string, config: pg.PoolConfig, log: Logger): pg.Pool {
  return createPool({ ...config, connectionString: withCheckedTls(url), Client: SharedBackendClient }, log);
}

/** A `directUrl` says that `url` leads through a pooler. Nothing connects until the first query. */
export function connect(
  { url, directUrl, poolSize = 10 }: { url: string; directUrl?: string; poolSize?: number },
  log: Logger,
): Connections {
  const ownPool = (address: string, max: number, settings: string): pg.Pool =>
    createPool(
      {
        connectionString: withCheckedTls(address),
        max,
        onConnect: (client) => setUp((text) => client.query(text), settings),
      },
      log,
    );
  return {
    pool: directUrl ? createSharedPool(url, { max: poolSize }, log) : ownPool(url, poolSize, SET_SESSION),
    directPool: ownPool(directUrl ?? url, DIRECT_POOL_SIZE, `${SET_SESSION}; ${KEEP_PLANS}`),
    preparedStatements: directUrl === undefined,
  };
}

export async function disconnect({ pool, directPool }: Connections): Promise<void> {
  await Promise.all([pool.end(), directPool.end()]);
}
