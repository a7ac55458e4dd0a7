import { randomInt, randomUUID } from 'node:crypto';
import type pg from 'pg';
import type { Logger } from 'pino';
import { CommandError } from '@/lib/base/errors';
import { createSharedPool } from './connect';
import { READ_ONLY_SERVER } from './faults';

export const OLDEST_POSTGRES = 15;

// Only a connection that never hears waits this long.
const NOTIFY_WAIT_MS = 5000;

const UNKNOWN_AUTHORITY = /^(UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED)/;

function cureFor({ code = '', message, syscall }: NodeJS.ErrnoException): string {
  if (UNKNOWN_AUTHORITY.test(code))
    return " Teslim checks the server's certificate. Add sslrootcert=FILE to the URL, with the certificate of the authority that signed it.";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return " Use a name that is in the server's certificate, or check its authority alone with uselibpqcompat=true&sslmode=verify-ca.";
  if (message.includes('does not support SSL')) return ' Turn TLS on at the server, or put sslmode=disable in the URL.';
  if (code === '28000' && /no encryption|SSL off/.test(message))
    return ' If the server asks for TLS, add sslmode=verify-full to the URL.';
  if (syscall === 'open') return ' The URL names that file in sslrootcert, sslcert or sslkey.';
  return '';
}

function refusalToConnect(error: NodeJS.ErrnoException, setting: string): CommandError {
  if (error.code === READ_ONLY_SERVER)
    return new CommandError('unavailable', `${setting} leads to a standby, which takes no writes. Name the primary.`);
  // A host with several addresses fails with an AggregateError, which has a code and no message.
  const cause = (error.message || String(error.code)).trim().replace(/\.$/, '');
  return new CommandError('unavailable', `Cannot connect to ${setting}: ${cause}.${cureFor(error)}`);
}

async function checkVersion(pool: pg.Pool, setting: string): Promise<void> {
  let rows: { major: number; encoding: string }[];
  try {
    ({ rows } = await pool.query(
      `select current_setting('server_version_num')::int / 10000 as major, current_setting('server_encoding') as encoding`,
    ));
  } catch (error) {
    throw refusalToConnect(error as NodeJS.ErrnoException, setting);
  }
  for (const { major, encoding } of rows) {
    if (major < OLDEST_POSTGRES)
      throw new CommandError('invalid', `${setting} is PostgreSQL ${major}. Teslim needs ${OLDEST_POSTGRES} or later.`);
    if (encoding !== 'UTF8')
      throw new CommandError('invalid', `${setting} has the encoding ${encoding}. Teslim needs UTF8.`);
  }
}

/** A pooler in transaction mode accepts LISTEN, then gives the backend to someone else. Only trying it shows that. */
async function checkListening(pool: pg.Pool, setting: string): Promise<void> {
  const channel = `"teslim_${randomUUID()}"`;
  const listener = await pool.connect();
  let timer: NodeJS.Timeout | undefined;
  try {
    const heard = new Promise<boolean>((resolve) => {
      listener.once('notification', () => resolve(true));
      timer = setTimeout(resolve, NOTIFY_WAIT_MS, false);
    });
    await listener.query(`listen ${channel}`);
    await pool.query(`notify ${channel}`);
    if (await heard) return;
  } finally {
    clearTimeout(timer);
    listener.release(true);
  }
  throw new CommandError(
    'invalid',
    `${setting} leads through a pooler in transaction mode, such as PgBouncer: LISTEN hears nothing there. Set TESLIM_DIRECT_DATABASE_URL to PostgreSQL's own address.`,
  );
}

/** Names prove nothing: a pooler renames databases, and a copy has the original's. An advisory lock is one database's own. */
async function checkSameDatabase(pool: pg.Pool, directPool: pg.Pool): Promise<void> {
  const key = [randomInt(2 ** 47)];
  const holder = await directPool.connect();
  try {
    await holder.query('begin');
    await holder.query('select pg_advisory_xact_lock($1)', key);
    const { rows } = await pool.query<{ free: boolean }>('select pg_try_advisory_xact_lock($1) as free', key);
    await holder.query('commit');
    if (!rows[0]?.free) return;
  } finally {
    holder.release(true);
  }
  throw new CommandError(
    'invalid',
    'TESLIM_DIRECT_DATABASE_URL and DATABASE_URL lead to different databases. They must name the same one, without and with the pooler.',
  );
}

/** Refuses a server that Teslim cannot work with, and names the setting that its address came from. */
export async function checkServer(url: string, directUrl: string | undefined, log: Logger): Promise<void> {
  // Either address may turn out to be a pooler's. No connection waits in a pool, where the server might end it as idle.
  const open = (address: string): pg.Pool => createSharedPool(address, { maxUses: 1 }, log);
  const [pool, directPool] = [open(url), open(directUrl ?? url)];
  try {
    await checkVersion(pool, 'DATABASE_URL');
    if (!directUrl) return await checkListening(pool, 'DATABASE_URL');
    await checkVersion(directPool, 'TESLIM_DIRECT_DATABASE_URL');
    await checkListening(directPool, 'TESLIM_DIRECT_DATABASE_URL');
    await checkSameDatabase(pool, directPool);
  } finally {
    await Promise.all([pool.end(), directPool.end()]);
  }
}
