import { openMigrated } from '@/cli/open-context';
import { withTeardown } from '@/cli/teardown';
import { createLog } from '@/lib/log';
import { readVariables } from '@/lib/settings';

/** Needs no TESLIM_SECRET, so a deploy step can run it with the database's address alone. */
export async function migrate({ data, json }: { data: string; json?: boolean }): Promise<void> {
  const read = readVariables(process.env);
  const settings = {
    databaseUrl: read.DATABASE_URL,
    directDatabaseUrl: read.TESLIM_DIRECT_DATABASE_URL,
    poolSize: read.TESLIM_POOL_SIZE,
  };
  const { applied } = await withTeardown((teardown) => openMigrated(settings, data, createLog('error'), teardown));
  if (json) console.log(JSON.stringify({ applied }));
  else console.log(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
}
