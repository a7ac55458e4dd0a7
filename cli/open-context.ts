import type { Logger } from 'pino';
import { watchProxy } from '@/lib/alerts/watch-proxy';
import { SteadyClock } from '@/lib/base/clock';
import { checkServer } from '@/lib/base/db/check-server';
import { connect, disconnect } from '@/lib/base/db/connect';
import { ServerWatch } from '@/lib/base/db/watch-server';
import { CommandError } from '@/lib/base/errors';
import { createLog } from '@/lib/base/log';
import { checkSecret } from '@/lib/base/secrets/check-secret';
import { createVault } from '@/lib/base/secrets/vault';
import { type Environment, readServingVariables, readSettings, type Settings } from '@/lib/base/settings';
import { type Context, createContext } from '@/lib/context';
import { warningsOf } from '@/lib/engine/publish/validation/warnings';
import { findPolicy } from '@/lib/engine/state/find-policy';
import { keepTime } from '@/lib/monitoring/keep-time';
import { startTracing } from '@/lib/monitoring/tracing/start';
import { watchWrites } from '@/lib/monitoring/write-faults';
import { type Options, upgrade } from '@/lib/upgrade/upgrade';
import { type DataFolder, folderSecret } from './embedded/data-folder';
import { type OpenedDatabase, openEmbedded, programsFor } from './embedded/open-embedded';
import type { Teardown } from './teardown';

/** The embedded database needs no `watch`: it shares this machine, and its clock. */
type Migrated = OpenedDatabase & { applied: string[]; watch: ServerWatch | null };

type DatabaseSettings = Pick<Settings, 'databaseUrl' | 'directDatabaseUrl' | 'poolSize'>;

async function openServer(
  url: string,
  { directDatabaseUrl: directUrl, poolSize }: DatabaseSettings,
  log: Logger,
): Promise<OpenedDatabase> {
  await checkServer(url, directUrl, log);
  return { connections: connect({ url, directUrl, poolSize }, log), description: 'the PostgreSQL at DATABASE_URL' };
}

/** The server at DATABASE_URL, or else the database in the data folder, brought up to date. */
export async function openMigrated(
  settings: DatabaseSettings,
  folder: DataFolder,
  log: Logger,
  teardown: Teardown,
  options: Options,
): Promise<Migrated> {
  const { databaseUrl: url, poolSize } = settings;
  const database = await (url ? openServer(url, settings, log) : openEmbedded(folder, poolSize, log, teardown));
  const watch = url ? new ServerWatch(database.connections, log) : null;
  teardown.add(() => watch?.stop());
  teardown.add(() => disconnect(database.connections));
  return { ...database, watch, applied: await upgrade(database.connections, log, options) };
}

/** Checks every setting before it makes anything. */
export function settingsFor(
  env: Environment,
  folder: DataFolder,
  mode?: Partial<Pick<Settings, 'local' | 'demo'>>,
): Settings {
  const { DATABASE_URL, TESLIM_SECRET } = readServingVariables(env, mode);
  if (DATABASE_URL || TESLIM_SECRET) return readSettings(env, mode);
  programsFor(folder);
  return readSettings({ ...env, TESLIM_SECRET: folderSecret(folder.dir) }, mode);
}

export async function openContext(
  settings: Settings,
  folder: DataFolder,
  teardown: Teardown,
): Promise<{ ctx: Context; database: string }> {
  const log = createLog(settings.logLevel);
  const vault = createVault(settings.secret, settings.previousSecret);
  const { connections, description, watch } = await openMigrated(settings, folder, log, teardown, { vault });
  const clock = new SteadyClock();
  const ctx = createContext({ settings, log, connections, clock: watch ? clock : undefined });
  teardown.add(await startTracing(ctx));
  teardown.add(() => ctx.sender.close());
  teardown.add(() => warningsOf(ctx).finish());
  teardown.add(watchWrites(ctx));
  teardown.add(watchProxy(ctx));
  if (watch) await keepTime(ctx, clock, watch);
  if (!(await findPolicy(ctx.db.prisma, settings.defaultPolicy))) {
    throw new CommandError(
      'invalid',
      `TESLIM_DEFAULT_POLICY is "${settings.defaultPolicy}", and there is no such policy.`,
    );
  }
  await checkSecret(ctx);
  return { ctx, database: description };
}
