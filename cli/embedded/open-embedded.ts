import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { Teardown } from '@/cli/teardown';
import { OLDEST_POSTGRES } from '@/lib/base/db/check-server';
import { connect } from '@/lib/base/db/connect';
import type { Connections } from '@/lib/base/db/database';
import { CommandError } from '@/lib/base/errors';
import { type DataFolder, keepPrivate, kindIn, makeFolder, refuseOthersFiles } from './data-folder';
import { findPostgres, type PostgresPrograms } from './find-postgres';
import { lockFolder } from './lock-folder';
import { startPostgres } from './postgres';

export type OpenedDatabase = { connections: Connections; description: string };

function programsForNew({ dir, mayCreate }: DataFolder): PostgresPrograms | null {
  if (mayCreate.length === 0) {
    throw new CommandError(
      'invalid',
      `DATABASE_URL is not set, and ${resolve(dir)} holds no database. Set DATABASE_URL, or ask for a new embedded database: --data DIR, or \`teslim start --local\` to try Teslim out.`,
    );
  }
  refuseOthersFiles(dir);
  const programs = findPostgres();
  if (programs || mayCreate.includes('pglite')) return programs;
  throw new CommandError(
    'invalid',
    `A new database in ${dir} needs the programs of PostgreSQL ${OLDEST_POSTGRES} or later, and they are not on PATH. Install them, or set DATABASE_URL. Only --local and --demo make do with PGlite, which a power cut can lose.`,
  );
}

/** A folder keeps the kind of database that it began with. Null means PGlite. It makes nothing, and refuses what cannot be opened. */
export function programsFor(folder: DataFolder): PostgresPrograms | null {
  const { dir } = folder;
  const kind = kindIn(dir);
  if (!kind) return programsForNew(folder);
  if (kind === 'pglite') return null;
  const major = Number(readFileSync(join(dir, 'postgres/PG_VERSION'), 'utf8'));
  const programs = findPostgres(major);
  if (programs) return programs;
  throw new CommandError(
    'unavailable',
    `${dir} holds a PostgreSQL ${major} database, but that version's programs are not on PATH.`,
  );
}

export async function openEmbedded(
  folder: DataFolder,
  poolSize: number,
  log: Logger,
  teardown: Teardown,
): Promise<OpenedDatabase> {
  const { dir } = folder;
  const programs = programsFor(folder);
  makeFolder(dir);
  keepPrivate(dir);
  teardown.add(await lockFolder(dir));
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
