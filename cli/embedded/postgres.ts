import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CommandError } from '@/lib/base/errors';
import type { PostgresPrograms } from './find-postgres';

/** A private PostgreSQL server. It has no port, only a socket in a folder that its owner alone can enter. */
export type ChildPostgres = {
  /** Of the database `postgres`. It stays the same across restarts. */
  url: string;
  /** Starts the server again after `stop` or a crash. */
  start(): Promise<void>;
  /** SIGINT ends it cleanly. SIGQUIT ends it as a crash would. */
  stop(signal?: 'SIGINT' | 'SIGQUIT'): Promise<void>;
  /** Stops it for good. The data stays. */
  close(): Promise<void>;
};

type Options = {
  programs: PostgresPrograms;
  /** Gets the folder `postgres` and the file `postgres.log`. */
  dir: string;
  /** Server settings, such as `{ fsync: 'off' }`. */
  config?: Record<string, string>;
  /** Called when the server ends without having been asked to. */
  onCrash?: () => void;
};

const POLL_MS = 25;
// What a server that has lost its parent gets to finish its last checkpoint.
const LEFTOVER_WAIT_MS = 10_000;

// Descriptor 4 is a pipe from this process, so it closes however we end, `kill -9` included. The server then ends too.
const UNTIL_PARENT_ENDS = '( (read _ <&4; kill -INT $$) >/dev/null 2>&1 & ); exec "$@" 4<&-';

// Not in the data folder, nor in TMPDIR: a socket's path has about 100 bytes, and the server's user must reach it.
const SOCKET_DIR_PREFIX = '/tmp/teslim-';

/** Removes a folder once this process has ended, `kill -9` included. Returns the function that removes it now. */
export function removeAtEnd(dir: string): () => void {
  // A server that is ending meanwhile may add a file, and so fail the first try.
  const remover = spawn('/bin/sh', ['-c', 'read _; /bin/rm -rf "$1" || { sleep 2; /bin/rm -rf "$1"; }', 'sh', dir], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  remover.unref();
  return () => {
    rmSync(dir, { recursive: true, force: true });
    remover.kill();
  };
}

/** PostgreSQL will not run as root. */
function serverUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => {
    const { status, stdout } = spawnSync('id', [flag, 'postgres'], { encoding: 'utf8' });
    return status === 0 ? Number(stdout) : 65534;
  };
  return { uid: id('-u'), gid: id('-g') };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function readPidFile(dataDir: string): { pid: number; socketDir: string; ready: boolean } | null {
  try {
    const lines = readFileSync(join(dataDir, 'postmaster.pid'), 'utf8').split('\n');
    return { pid: Number(lines[0]), socketDir: lines[4] ?? '', ready: lines[7]?.trim() === 'ready' };
  } catch {
    return null;
  }
}

/**
 * A crash leaves the pid file behind, and its number may since have gone to another process. Removing it is safe:
 * PostgreSQL also refuses a folder whose shared memory is still in use. If everything was killed at once, the socket's
 * folder is left too, and that file names it.
 */
async function clearLeftover(dataDir: string, ownSocketDir: string): Promise<void> {
  for (let waitedMs = 0; waitedMs < LEFTOVER_WAIT_MS; waitedMs += POLL_MS) {
    const leftover = readPidFile(dataDir);
    if (!leftover?.pid) return;
    if (!isRunning(leftover.pid)) {
      const { socketDir } = leftover;
      if (socketDir !== ownSocketDir && socketDir.replace(/\w{6}$/, '') === SOCKET_DIR_PREFIX)
        rmSync(socketDir, { recursive: true, force: true });
      return;
    }
    await sleep(POLL_MS);
  }
  rmSync(join(dataDir, 'postmaster.pid'), { force: true });
}

export async function startPostgres({ programs, dir, config = {}, onCrash }: Options): Promise<ChildPostgres> {
  const user = serverUser();
  const dataDir = join(dir, 'postgres');
  const logFile = join(dir, 'postgres.log');
  let server: ChildProcess | null = null;

  function run(program: string, folder: string, args: string[]): ChildProcess {
    if (user) chownSync(folder, user.uid, user.gid);
    const log = openSync(logFile, 'w', 0o600);
    const opened = openSync(folder, 'r');
    // The server's user cannot walk a path through root's home, but it can use a folder that is already open.
    // Every user takes this way, so that tests which run as root stand for the others too.
    const path = process.platform === 'linux' ? '/proc/self/fd/3' : resolve(folder);
    const child = spawn('/bin/sh', ['-c', UNTIL_PARENT_ENDS, 'sh', join(programs.dir, program), '-D', path, ...args], {
      ...user,
      cwd: '/',
      env: { PATH: process.env.PATH, LC_ALL: 'C', NODE_ENV: process.env.NODE_ENV },
      // Its own process group: Ctrl-C must not take the database from under a worker that is still recording.
      detached: true,
      stdio: ['ignore', log, log, opened, 'pipe'],
    });
    closeSync(log);
    closeSync(opened);
    return child.once('exit', () => child.stdio[4]?.destroy());
  }

  function failure(): CommandError {
    const lines = readFileSync(logFile, 'utf8').trim().split('\n');
    const cause = lines.find((line) => /FATAL|PANIC|error/.test(line)) ?? lines.at(-1);
    return new CommandError('unavailable', `PostgreSQL did not start: ${cause} (more in ${logFile})`);
  }

  /** Under another name until it is whole, so that an interrupted first start leaves nothing in the way. */
  async function initialise(): Promise<void> {
    const draft = `${dataDir}.new`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o700, recursive: true });
    const args = ['--username=teslim', '--auth-local=trust', '--auth-host=reject', '--encoding=UTF8', '--locale=C'];
    const [code] = await once(run('initdb', draft, config.fsync === 'off' ? [...args, '--no-sync'] : args), 'exit');
    if (code !== 0) throw failure();
    renameSync(draft, dataDir);
  }

  async function start(): Promise<void> {
    await clearLeftover(dataDir, socketDir);
    const settings = {
      listen_addresses: '',
      port: '5432',
      unix_socket_directories: socketDir,
      timezone: 'UTC',
      ...config,
    };
    const child = run(
      'postgres',
      dataDir,
      Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    );
    for (;;) {
      await sleep(POLL_MS);
      if (child.exitCode !== null || child.signalCode !== null) throw failure();
      const state = readPidFile(dataDir);
      if (state?.ready && state.pid === child.pid) break;
    }
    server = child.once('exit', () => {
      if (server !== child) return;
      server = null;
      onCrash?.();
    });
  }

  async function stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    const child = server;
    server = null;
    if (child?.kill(signal)) await once(child, 'exit');
  }

  async function close(): Promise<void> {
    await stop();
    removeSocketDir();
  }

  if (!existsSync(dataDir)) await initialise();
  const socketDir = mkdtempSync(SOCKET_DIR_PREFIX);
  const removeSocketDir = removeAtEnd(socketDir);
  if (user) chownSync(socketDir, user.uid, user.gid);
  await start().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return { url: `postgres://teslim@localhost:5432/postgres?host=${socketDir}`, start, stop, close };
}
