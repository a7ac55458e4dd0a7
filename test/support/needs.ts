import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inject } from 'vitest';

function findProgram(...names) {
  const dirs = [...process.env.PATH.split(delimiter), '/usr/sbin'];
  return names.flatMap((name) => dirs.map((dir) => join(dir, name))).find((path) => existsSync(path));
}

const FOUND = {
  postgresql: inject('postgresUrl'),
  chromium:
    process.env.CHROMIUM ?? findProgram('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'),
  curl: findProgram('curl'),
  openssl: findProgram('openssl'),
  pgbouncer: findProgram('pgbouncer'),
};

/** Where the program is. Without it the test is skipped, or fails under CI=true. `skip` is from the test's context. */
export function need(program: keyof typeof FOUND, skip) {
  if (FOUND[program]) return FOUND[program];
  const note = `needs ${program}: apt-get install ${program}`;
  if (process.env.CI === 'true') throw new Error(`This test ${note}`);
  return skip(note);
}
