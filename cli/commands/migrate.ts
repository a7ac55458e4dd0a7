import { type DataFolder, folderSecret, kindIn } from '@/cli/embedded/data-folder';
import { programsFor } from '@/cli/embedded/open-embedded';
import { openMigrated } from '@/cli/open-context';
import { DEFAULT_DATA_DIR } from '@/cli/server-file';
import { withTeardown } from '@/cli/teardown';
import { progressPrinter } from '@/cli/upgrade-progress';
import { CommandError } from '@/lib/base/errors';
import { createLog } from '@/lib/base/log';
import { createVault } from '@/lib/base/secrets/vault';
import { readVariables, refuseEmpty } from '@/lib/base/settings';

/** Needs no TESLIM_SECRET, so a deploy step can run it with the database's address alone. */
export async function migrate({ data, json }: { data?: string; json?: boolean }): Promise<void> {
  refuseEmpty(process.env, 'DATABASE_URL');
  const folder: DataFolder = { dir: data ?? DEFAULT_DATA_DIR, mayCreate: data ? ['postgres'] : [] };
  const read = readVariables(process.env);
  if (!read.DATABASE_URL && !read.TESLIM_SECRET && !kindIn(folder.dir)) {
    // A new folder gets its secret with its database, if it may have one.
    programsFor(folder);
    folderSecret(folder.dir);
  }
  const settings = {
    databaseUrl: read.DATABASE_URL,
    directDatabaseUrl: read.TESLIM_DIRECT_DATABASE_URL,
    poolSize: read.TESLIM_POOL_SIZE,
  };
  const vault = read.TESLIM_SECRET ? createVault(read.TESLIM_SECRET, read.TESLIM_SECRET_PREVIOUS) : null;
  // With --json, the standard output is the result's alone.
  const print = progressPrinter(json ? console.error : console.log);
  let moved = false;
  const { applied } = await withTeardown((teardown) =>
    openMigrated(settings, folder, createLog('error'), teardown, {
      vault,
      whole: true,
      report(progress) {
        moved = true;
        print(progress);
        if (teardown.signal.aborted)
          throw new CommandError('conflict', 'Stopped. Run `teslim migrate` again to go on.');
      },
    }),
  );
  if (json) console.log(JSON.stringify({ applied }));
  else if (moved) console.log('The upgrade has finished.');
  else console.log(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
}
