import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { connect, createPool, disconnect } from '@/lib/base/db/connect';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { readSettings } from '@/lib/base/settings';
import { type Context, createContext } from '@/lib/context';
import { launch, type Running } from './processes';
import { type Receiver, startReceiver } from './receiver';

export const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';

export const ENV = {
  TESLIM_SECRET: 'the-secret-of-the-benchmark-and-no-other',
  TESLIM_API_KEY: OPERATOR_KEY,
  TESLIM_ALLOW_NETWORKS: '127.0.0.0/8',
};

// Sized as a small managed server is. Durability stays at its defaults: fsync and synchronous commit are on.
const POSTGRES = { shared_buffers: '2GB', max_wal_size: '8GB', shared_preload_libraries: 'pg_stat_statements' };

/** A migrated database of its own. */
export type Site = {
  url: string;
  ctx: Context;
  origin: string;
  teslim(command: 'worker' | 'web' | 'start', env?: Record<string, string>): Promise<Running>;
};

export type Stage = {
  dir: string;
  receiver: Receiver;
  withSite<T>(work: (site: Site) => Promise<T>): Promise<T>;
  close(): Promise<void>;
};

export async function openStage(): Promise<Stage> {
  const programs = findPostgres();
  if (!programs) throw new Error('The benchmark needs PostgreSQL: apt-get install postgresql');
  const dir = mkdtempSync(join(tmpdir(), 'teslim-bench-'));
  const postgres = await startPostgres({ programs, dir, config: POSTGRES });
  const log = createLog('error');
  const admin = createPool({ connectionString: postgres.url }, log);
  const receiver = await startReceiver();
  let sites = 0;

  async function withSite<T>(work: (site: Site) => Promise<T>): Promise<T> {
    const name = `bench_${++sites}`;
    await admin.query(`create database ${name}`);
    const url = postgres.url.replace('/postgres?', `/${name}?`);
    const connections = connect({ url }, log);
    try {
      await migrate(connections.directPool, log);
      const ctx = createContext({ settings: readSettings(ENV), log, connections });
      const teslim: Site['teslim'] = (command, env) => {
        const args = [
          'dist/teslim.js',
          command,
          '--port',
          '0',
          ...(command === 'start' ? ['--data', join(dir, name)] : []),
        ];
        return launch(process.execPath, args, /(http:\/\/127\.0\.0\.1:\d+)/, { ...ENV, ...env, DATABASE_URL: url });
      };
      return await work({ url, ctx, origin: receiver.origin, teslim });
    } finally {
      await disconnect(connections);
      await admin.query(`drop database ${name} with (force)`);
    }
  }

  async function close(): Promise<void> {
    receiver.close();
    await admin.end();
    await postgres.close();
    rmSync(dir, { recursive: true });
  }

  return { dir, receiver, withSite, close };
}
