import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sql } from '@/lib/base/db/database';
import { MIGRATIONS_DIR } from '@/lib/base/db/migrate';

// That migration builds them only in a database without messages.
const MIGRATION = join(MIGRATIONS_DIR, '0008_message_indexes/migration.sql');

const IS_VALID = `select indisvalid as valid from pg_index where indexrelid = to_regclass('teslim.' || $1)`;

/** Holds up no publisher, and yields after each index. `session` must be in no transaction, and the only one at this. */
export async function* buildMessageIndexes(session: Sql): AsyncGenerator<void> {
  for (const [, name, definition] of readFileSync(MIGRATION, 'utf8').matchAll(/CREATE INDEX "(\w+)" (ON [^;]+);/g)) {
    const [found] = await session<{ valid: boolean }>(IS_VALID, [name]);
    if (found?.valid) continue;
    // A build that was cut short leaves an index that is kept up to date and never used.
    if (found) await session(`drop index concurrently teslim.${name}`);
    await session(`create index concurrently ${name} ${definition}`);
    yield;
  }
}
