import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { launch, run, scratchFolder } from '@/test/support/command';
import { need } from '@/test/support/needs';

const modeOf = (path) => statSync(path).mode & 0o777;
const pidFileIn = (dir) => readFileSync(join(dir, 'postgres/postmaster.pid'), 'utf8').split('\n');

test.for([['start', '--port', '0'], ['migrate'], ['admin', 'create-key']])(
  '%s makes no database in a folder that a start with DATABASE_URL has left behind',
  async (args) => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, '.teslim'));
    writeFileSync(join(cwd, '.teslim/.gitignore'), '*\n');
    const command = launch(args, { cwd });
    await command.until(/^(error): /);
    expect(readdirSync(join(cwd, '.teslim'))).toEqual(['.gitignore']);
  },
);

test("a folder that holds a database opens unasked, is its owner's alone, and kill -9 leaves nothing outside it", async ({
  skip,
}) => {
  need('postgresql', skip);
  const cwd = scratchFolder();
  const dir = join(cwd, '.teslim');
  mkdirSync(dir, { mode: 0o755 });
  expect(await run(['migrate', '--data', dir], { cwd })).toMatchObject({ code: 0 });
  expect(modeOf(dir)).toBe(0o700);

  // As a copy from a backup is.
  for (const path of [dir, join(dir, 'postgres')]) chmodSync(path, 0o755);
  const server = launch(['start', '--port', '0'], { cwd });
  await server.until(/running at (\S+)/);
  expect(modeOf(dir)).toBe(0o700);

  const socketDir = pidFileIn(dir)[4];
  expect(existsSync(socketDir)).toBe(true);
  await server.stop('SIGKILL');
  await expect.poll(() => existsSync(socketDir)).toBe(false);

  const empty = await run(['start', '--port', '0'], { cwd, env: { DATABASE_URL: '' } });
  expect(empty.stderr).toContain('DATABASE_URL is set, but empty');
});

test("the socket's folder of a server that was killed outright goes at the next start", async ({ skip }) => {
  need('postgresql', skip);
  const options = { programs: findPostgres(), dir: scratchFolder(), config: { fsync: 'off' } };
  const killed = await startPostgres(options);
  onTestFinished(killed.close);
  const pidFile = pidFileIn(options.dir);
  await killed.stop();
  writeFileSync(join(options.dir, 'postgres/postmaster.pid'), pidFile.join('\n'));
  chmodSync(join(options.dir, 'postgres/postmaster.pid'), 0o644);

  onTestFinished((await startPostgres(options)).close);
  expect(existsSync(pidFile[4])).toBe(false);
});

test.for(['notes.txt', 'postgres/Dockerfile'])(
  'a folder with %s gets no database, and stays as it is',
  async (file) => {
    const dir = scratchFolder();
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), '');
    chmodSync(dir, 0o755);
    const { stderr } = await run(['start', '--local', '--port', '0', '--data', dir]);
    expect(stderr).toContain(`has other files, such as ${file.split('/')[0]}. Give --data a new or an empty folder.`);
    expect([modeOf(dir), readdirSync(dir).length]).toEqual([0o755, 1]);
  },
);

test('a database whose secret is missing gets no new one', async () => {
  const dir = scratchFolder();
  mkdirSync(join(dir, 'pglite'));
  writeFileSync(join(dir, 'pglite/PG_VERSION'), '17');
  const { stderr } = await run(['start', '--port', '0', '--data', dir]);
  expect(stderr).toContain(`Put ${join(dir, 'secret')} back, or set TESLIM_SECRET.`);
  expect(readdirSync(dir)).toEqual(['pglite']);
});
