import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CommandError } from '@/lib/base/errors';

/** Each is also the name of the database's own folder, inside the data folder. */
export type Kind = 'pglite' | 'postgres';

/** `mayCreate` is what the command has been asked to make, if the folder holds no database. */
export type DataFolder = { dir: string; mayCreate: Kind[] };

const STICKY = 0o1000;

// What a start that made no database leaves behind, and what systems put in any folder.
const NO_ONES = /^(\.gitignore|secret|server\.json|lock|postgres\.log|(postgres|pglite)\.new|lost\+found|\.DS_Store)$/;

export function kindIn(dir: string): Kind | null {
  return (['pglite', 'postgres'] as const).find((kind) => existsSync(join(dir, kind, 'PG_VERSION'))) ?? null;
}

/** A data folder is closed to other users, and backed up and deleted as a whole, so it is shared with nothing. */
export function refuseOthersFiles(dir: string): void {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return;
  const other = readdirSync(dir).find((name) => !NO_ONES.test(name));
  if (other === undefined) return;
  throw new CommandError(
    'invalid',
    `${dir} holds no database of Teslim's, and has other files, such as ${other}. Give --data a new or an empty folder.`,
  );
}

export function makeFolder(dir: string): void {
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new CommandError('invalid', `${dir} is a file, and --data must name a folder.`);
  // It may lie in someone's repository, and it holds secrets.
  if (mkdirSync(dir, { recursive: true, mode: 0o700 })) writeFileSync(join(dir, '.gitignore'), '*\n');
}

/**
 * Shuts everyone else out, however the folder was made or copied. One that is not ours to close, such as a mounted
 * volume or /tmp, stays as it is, so what Teslim keeps in it is closed too.
 */
export function keepPrivate(dir: string): void {
  const user = process.getuid?.();
  for (const name of ['.', 'pglite', 'postgres', 'postgres.log', 'secret', 'server.json']) {
    const path = join(dir, name);
    const found = statSync(path, { throwIfNoEntry: false });
    if (found && !(found.mode & STICKY) && (user === 0 || user === found.uid)) chmodSync(path, found.mode & 0o700);
  }
}

/** The secret that a data folder keeps for want of TESLIM_SECRET. It is made only for a new database. */
export function folderSecret(dir: string): string {
  const file = join(dir, 'secret');
  if (existsSync(file)) return readFileSync(file, 'utf8');
  if (kindIn(dir)) {
    throw new CommandError(
      'invalid',
      `${dir} holds a database, but not the file with its secret. Put ${file} back, or set TESLIM_SECRET.`,
    );
  }
  makeFolder(dir);
  const secret = randomBytes(32).toString('hex');
  writeFileSync(file, `${secret}\n`, { mode: 0o600, flush: true, flag: 'wx' });
  return secret;
}
