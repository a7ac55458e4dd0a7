import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { OLDEST_POSTGRES } from '@/lib/base/db/check-server';

// Debian keeps each version's programs here, off PATH.
const DEBIAN_VERSIONS = '/usr/lib/postgresql';

export type PostgresPrograms = { dir: string; major: number };

function output(program: string, argument: string): string {
  const { status, stdout } = spawnSync(program, [argument], { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : '';
}

function candidateDirs(): string[] {
  const configured = output('pg_config', '--bindir');
  // After an upgrade, Debian's pg_config names the newest version, and a data folder may need one of its neighbours.
  const neighbours =
    configured.startsWith(DEBIAN_VERSIONS) && existsSync(DEBIAN_VERSIONS)
      ? readdirSync(DEBIAN_VERSIONS).map((version) => join(DEBIAN_VERSIONS, version, 'bin'))
      : [];
  return [configured, ...neighbours, ...(process.env.PATH ?? '').split(delimiter)].filter(Boolean);
}

/** The machine's PostgreSQL server, of the given major version or of any that Teslim supports. */
export function findPostgres(wantedMajor?: number): PostgresPrograms | null {
  for (const candidate of candidateDirs()) {
    if (!existsSync(join(candidate, 'initdb'))) continue;
    const dir = dirname(realpathSync(join(candidate, 'initdb')));
    const major = Number(/\d+/.exec(output(join(dir, 'postgres'), '--version'))?.[0]);
    if (wantedMajor ? major === wantedMajor : major >= OLDEST_POSTGRES) return { dir, major };
  }
  return null;
}
