import { once } from 'node:events';
import { closeSync, openSync, realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join, relative } from 'node:path';
import { CommandError } from '@/lib/base/errors';

// The lock is a socket in the folder. Unlike a pid file, it cannot seem held once its process has gone.

/** A socket's path has about 100 bytes, so on Linux it goes through the open folder. */
function openSocketPath(dir: string): { path: string; close(): void } {
  if (process.platform === 'win32') return { path: join('\\\\.\\pipe', realpathSync(dir)), close() {} };
  if (process.platform !== 'linux') return { path: relative('.', join(dir, 'lock')), close() {} };
  const opened = openSync(dir, 'r');
  return { path: `/proc/self/fd/${opened}/lock`, close: () => closeSync(opened) };
}

export async function isLocked(dir: string): Promise<boolean> {
  const { path, close } = openSocketPath(dir);
  const socket = connect(path);
  const answers = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  close();
  return answers;
}

/** Returns the function that unlocks it. */
export async function lockFolder(dir: string): Promise<() => void> {
  const { path, close } = openSocketPath(dir);
  const server = createServer((socket) => socket.destroy()).unref();
  const take = (): Promise<boolean> =>
    once(server.listen(path), 'listening').then(
      () => true,
      (error: NodeJS.ErrnoException) => (error.code === 'EADDRINUSE' ? false : Promise.reject(error)),
    );

  if (!(await take())) {
    if (!(await isLocked(dir))) rmSync(path, { force: true });
    if (!(await take())) {
      close();
      throw new CommandError(
        'conflict',
        `Another Teslim is using ${dir}. Stop it, or choose another folder with --data.`,
      );
    }
  }
  return () => {
    server.close();
    close();
  };
}
