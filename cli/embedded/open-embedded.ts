import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Teardown } from '@/cli/teardown';
import { connect } from '@/lib/db/connect';
import type { Connections } from '@/lib/db/database';
import { Refusal } from '@/lib/errors';
import { findPostgres, type PostgresPrograms } from './find-postgres';
import { lockFolder } from './lock-folder';
import { startPostgres } from './postgres';

export type OpenedDatabase = { connections: Connections; description: string };

export function makeFolder(dir: string): void {
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new Refusal('invalid', `${dir} is a file, and --data must name a folder.`);
  // It may lie in someone's repository, and it holds secrets.
  if (mkdirSync(dir, { recursive: true, mode: 0o700 })) writeFileSync(join(dir, '.gitignore'), '*\n');
}

/** The secret that a data folder keeps for want of TESLIM_SECRET. */
export function folderSecret(dir: string): string {
  makeFolder(dir);
  const file = join(dir, 'secret');
  if (!existsSync(file)) writeFileSync(file, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
  return readFileSync(file, 'utf8');
}

/** A folder keeps the kind of database that it began with. Null means PGlite. */
function programsFor(dir: string): PostgresPrograms | null {
  if (existsSync(join(dir, 'pglite'))) return null;
  if (!existsSync(join(dir, 'postgres'))) return findPostgres();
  const major = Number(readFileSync(join(dir, 'postgres/PG_VERSION'), 'utf8'));
  const programs = findPostgres(major);
  if (programs) return programs;
  throw new Refusal(
    'unavailable',
    `${dir} holds a PostgreSQL ${major} database, but that version's programs are not on PATH.`,
  );
}

export async function openEmbedded(
  dir: string,
  poolSize: number,
  log: Logger,
  teardown: Teardown,
): Promise<OpenedDatabase> {
  makeFolder(dir);
  teardown.add(await lockFolder(dir));
  const programs = programsFor(dir);
  if (!programs) {
    const { openPglite } = await import('./pglite');
    const { connections, close } = await openPglite(join(dir, 'pglite'), log);
    teardown.add(close);
    return {
      connections,
      description: `PGlite in ${dir}. It is for trying Teslim out: set DATABASE_URL for real traffic.`,
    };
  }

  const server = await startPostgres({
    programs,
    dir,
    onCrash() {
      log.error('PostgreSQL ended unasked, and is being started again');
      server.start().catch(teardown.fail);
    },
  });
  teardown.add(server.close);
  const connections = connect({ url: server.url, poolSize }, log);
  return { connections, description: `a private PostgreSQL ${programs.major} in ${dir}` };
}
