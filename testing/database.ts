import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { Logger } from 'pino';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { removeAtEnd, startPostgres } from '@/cli/embedded/postgres';
import { checkServer } from '@/lib/base/db/check-server';
import { connect } from '@/lib/base/db/connect';
import type { Connections } from '@/lib/base/db/database';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import { KEY_IN_USE } from '@/lib/base/secrets/check-secret';
import { keyIdOf } from '@/lib/base/secrets/vault';

/** PGlite has no `url`. */
export type TestDatabase = { connections: Connections; url?: string };

/** Takes a step for `stop`, which runs them in the opposite order. */
type OnStop = (step: () => unknown) => void;

/** On this machine's PostgreSQL, or else on PGlite. It goes with this process, however that ends. */
export async function openThrowaway(log: Logger, onStop: OnStop): Promise<TestDatabase> {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-testing-'));
  onStop(removeAtEnd(dir));
  const programs = findPostgres();
  if (!programs) {
    const { openPglite } = await import('@/cli/embedded/pglite');
    const { connections, close } = await openPglite(join(dir, 'pglite'), log);
    onStop(close);
    return { connections };
  }
  // Its user is `teslim`, so by default the caller's own tables would be made in the schema of that name.
  const { url, close } = await startPostgres({ programs, dir, config: { fsync: 'off', search_path: 'public' } });
  onStop(close);
  return { connections: connect({ url }, log), url };
}

async function keysInUse(client: pg.Client): Promise<string[]> {
  const { rows } = await client.query<{ found: boolean }>(`select to_regclass('teslim.setting') is not null as found`);
  if (!rows[0]?.found) return [];
  const keys = await client.query<{ name: string }>('select name from teslim.setting where starts_with(name, $1)', [
    KEY_IN_USE,
  ]);
  return keys.rows.map(({ name }) => name.slice(KEY_IN_USE.length));
}

/** Only what an earlier `startTeslim` left is dropped. Any other installation has another secret, and is not touched. */
export async function openGiven(url: string, secret: string, log: Logger, onStop: OnStop): Promise<TestDatabase> {
  await checkServer(url, undefined, log);
  const client = new pg.Client(url).on('error', (err) => log.debug({ err }, 'Lost a database connection'));
  await client.connect();
  onStop(() => client.end());
  const { rows } = await client.query<{ taken: boolean }>(
    `select pg_try_advisory_lock(hashtext('teslim.testing')) as taken`,
  );
  if (!rows[0]?.taken) throw new Error('Another startTeslim is using this database. Give each a database of its own.');

  const keys = await keysInUse(client);
  if (keys.some((id) => id !== keyIdOf(secret)))
    throw new Error('This database holds a Teslim that startTeslim did not make. Give it a database for tests only.');
  if (keys.length > 0) await client.query(`drop schema teslim, ${QUEUE_SCHEMA} cascade`);
  return { connections: connect({ url }, log), url };
}
