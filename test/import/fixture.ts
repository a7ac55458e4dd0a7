import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { SVIX_TOKEN } from '@/bench/svix-server';
import { launch, scratchFolder } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';

export const secretOf = (word: string) => `whsec_${Buffer.from(word.padEnd(24, '.')).toString('base64')}`;

export async function serve(answers?) {
  const server = await startReceiver({ answers });
  onTestFinished(server.close);
  return server;
}

export function launchImport(world, args: string[], env = {}) {
  const settings = { TESLIM_URL: world.url, TESLIM_API_KEY: OPERATOR_KEY, SVIX_AUTH_TOKEN: SVIX_TOKEN };
  return launch(['import', ...args], { env: { ...settings, ...env } });
}

export function csvFile(content: string | Buffer) {
  const file = join(scratchFolder(), 'endpoints.csv');
  writeFileSync(file, content);
  return file;
}

const TABLES = ['application', 'endpoint', 'imported_endpoint', 'event_type', 'audit_entry', 'history_entry'];

/** Every row that an import can write. */
export async function stored(world) {
  const read = (table) => world.ctx.db.sql(`select row_to_json(t)::text as row from teslim.${table} t order by 1`);
  return (await Promise.all(TABLES.map(read))).flat();
}
