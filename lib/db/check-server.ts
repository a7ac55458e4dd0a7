import { randomUUID } from 'node:crypto';
import type pg from 'pg';
import type { Logger } from 'pino';
import { Refusal } from '@/lib/errors';
import { createPool } from './connect';

export const OLDEST_POSTGRES = 15;

// Only a connection that never hears waits this long.
const NOTIFY_WAIT_MS = 5000;

/** A pooler in transaction mode accepts LISTEN, then gives the backend to someone else. Only trying it shows that. */
async function hearsNotify(directPool: pg.Pool): Promise<boolean> {
  const channel = `"teslim_${randomUUID()}"`;
  const listener = await directPool.connect();
  let timer: NodeJS.Timeout | undefined;
  try {
    const heard = new Promise<boolean>((resolve) => {
      listener.once('notification', () => resolve(true));
      timer = setTimeout(resolve, NOTIFY_WAIT_MS, false);
    });
    await listener.query(`listen ${channel}`);
    await directPool.query(`notify ${channel}`);
    return await heard;
  } finally {
    clearTimeout(timer);
    listener.release(true);
  }
}

async function checkVersion(pool: pg.Pool, setting: string): Promise<void> {
  const { rows } = await pool
    .query<{ major: number; encoding: string }>(
      `select current_setting('server_version_num')::int / 10000 as major, current_setting('server_encoding') as encoding`,
    )
    .catch((error: NodeJS.ErrnoException) => {
      // A host with several addresses fails with an AggregateError, which has a code and no message.
      throw new Refusal('unavailable', `Cannot connect to ${setting}: ${error.message || error.code}.`);
    });
  for (const { major, encoding } of rows) {
    if (major < OLDEST_POSTGRES)
      throw new Refusal('invalid', `${setting} is PostgreSQL ${major}. Teslim needs ${OLDEST_POSTGRES} or later.`);
    if (encoding !== 'UTF8')
      throw new Refusal('invalid', `${setting} has the encoding ${encoding}. Teslim needs UTF8.`);
  }
}

async function checkAddress(url: string, setting: string, { direct }: { direct: boolean }, log: Logger): Promise<void> {
  // A plain pool, which leaves no setting behind on what may turn out to be a pooler's backend.
  const pool = createPool({ connectionString: url }, log);
  try {
    await checkVersion(pool, setting);
    if (!direct || (await hearsNotify(pool))) return;
  } finally {
    await pool.end();
  }
  throw new Refusal(
    'invalid',
    `${setting} leads through a pooler in transaction mode, such as PgBouncer: LISTEN hears nothing there. Set TESLIM_DIRECT_DATABASE_URL to PostgreSQL's own address.`,
  );
}

/** Refuses a server that Teslim cannot work with, and names the setting that its address came from. */
export async function checkServer(url: string, directUrl: string | undefined, log: Logger): Promise<void> {
  await checkAddress(url, 'DATABASE_URL', { direct: !directUrl }, log);
  if (directUrl) await checkAddress(directUrl, 'TESLIM_DIRECT_DATABASE_URL', { direct: true }, log);
}
