import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inject } from 'vitest';
import { CITUS_BINDIR } from './citus';

function findProgram(...names) {
  const dirs = [...process.env.PATH.split(delimiter), '/usr/sbin'];
  return names.flatMap((name) => dirs.map((dir) => join(dir, name))).find((path) => existsSync(path));
}

const php = findProgram('php');
// Debian's, before any that a version manager has put on the path.
const python = existsSync('/usr/bin/python3') ? '/usr/bin/python3' : findProgram('python3');

const FOUND = {
  postgresql: inject('postgresUrl'),
  chromium:
    process.env.CHROMIUM ?? findProgram('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'),
  // The headless shell has no profiles, and so none of a user's settings.
  'whole-chromium': findProgram('chromium', 'chromium-browser', 'google-chrome'),
  curl: findProgram('curl'),
  openssl: findProgram('openssl'),
  pgbouncer: findProgram('pgbouncer'),
  'tinyproxy-bin': findProgram('tinyproxy'),
  prometheus: findProgram('promtool'),
  'php-cli': php,
  'php-sqlite3': php && execFileSync(php, ['-m'], { encoding: 'utf8' }).includes('pdo_sqlite'),
  python3: python,
  get 'python3-cryptography'() {
    return python && spawnSync(python, ['-c', 'import cryptography']).status === 0;
  },
};

/** Where the program is. Without it the test is skipped, or fails under CI=true. `skip` is from the test's context. */
export function need(program: keyof typeof FOUND, skip) {
  if (FOUND[program]) return FOUND[program];
  const note = `needs ${program}: apt-get install ${program.replace('whole-', '')}`;
  if (process.env.CI === 'true') throw new Error(`This test ${note}`);
  return skip(note);
}

/** No package registry that CI reaches has Citus, so without it the test is skipped there too. */
export function needCitus(skip) {
  if (!CITUS_BINDIR) skip('did not run on a cluster: set CITUS_BINDIR to the programs of a PostgreSQL with Citus');
}

/** For a test whose subject has no meaning on a cluster. */
export function notOnCluster(skip, because: string) {
  if (CITUS_BINDIR) skip(`not on a cluster: ${because}`);
}
