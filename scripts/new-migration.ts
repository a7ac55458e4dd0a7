// Writes the migration that catches up with prisma/schema: npm run migration -- add-endpoint-note
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { withTeardown } from '@/cli/teardown';
import { connect, disconnect } from '@/lib/base/db/connect';
import { migrate, MIGRATIONS_DIR } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { schemaDiff } from './schema-diff';

const name = process.argv.slice(2).join('_').toLowerCase().replace(/\W+/g, '_');
const programs = findPostgres();
if (!name || !programs) {
  console.error(
    name ? 'This needs PostgreSQL: apt-get install postgresql' : 'Name it: npm run migration -- add-endpoint-note',
  );
  process.exit(1);
}

const sql = await withTeardown(async ({ add }) => {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-migration-'));
  add(() => rmSync(dir, { recursive: true }));
  const server = await startPostgres({ programs, dir, config: { fsync: 'off' } });
  add(server.close);
  const log = createLog('error');
  const connections = connect(server, log);
  add(() => disconnect(connections));
  await migrate(connections.directPool, log);
  return schemaDiff(server.url);
});

if (sql) {
  const number = readdirSync(MIGRATIONS_DIR).filter((entry) => /^\d/.test(entry)).length + 1;
  const dir = join(MIGRATIONS_DIR, `${String(number).padStart(4, '0')}_${name}`);
  mkdirSync(dir);
  writeFileSync(join(dir, 'migration.sql'), sql);
  console.log(`Wrote ${dir}/migration.sql. Read it before you commit it.`);
} else console.log('The migrations already match prisma/schema.');
