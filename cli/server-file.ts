import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How the other commands reach the server that runs in a data folder. */
export type ServerFile = { url: string; key: string };

export const DEFAULT_DATA_DIR = '.teslim';

/** Returns the function that removes it. */
export function writeServerFile(dir: string, server: ServerFile): () => void {
  const file = join(dir, 'server.json');
  writeFileSync(file, JSON.stringify(server), { mode: 0o600 });
  return () => rmSync(file, { force: true });
}

export function readServerFile(dir: string): ServerFile | null {
  const file = join(dir, 'server.json');
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as ServerFile) : null;
}
