import { randomBytes } from 'node:crypto';
import { createApi } from '@/api/app';
import { ownClient } from '@/cli/client';
import { openDemo } from '@/cli/demo/start';
import { type DataFolder, makeFolder } from '@/cli/embedded/data-folder';
import { isLoopback, SERVE_OTHERS } from '@/cli/loopback';
import { openContext, settingsFor } from '@/cli/open-context';
import { preparePortal } from '@/cli/portal';
import { curlLine, openQuickstart } from '@/cli/quickstart';
import { serve } from '@/cli/server';
import { DEFAULT_DATA_DIR, writeServerFile } from '@/cli/server-file';
import { type Teardown, withTeardown } from '@/cli/teardown';
import { createOperator, hasOperator } from '@/lib/accounts/create-operator';
import { createSignInLink } from '@/lib/accounts/sign-in-link';
import { CommandError } from '@/lib/base/errors';
import { adoptSecret } from '@/lib/base/secrets/check-secret';
import { deriveKey } from '@/lib/base/secrets/vault';
import { readVariables, type Settings } from '@/lib/base/settings';
import type { Context } from '@/lib/context';
import { keepReporting } from '@/lib/monitoring/processes';
import { startWorker } from '@/worker/start';
import { NO_OPERATOR } from './web-and-worker';

export type StartOptions = { port?: number; host?: string; data?: string; local?: boolean; demo?: boolean };

function refuseOthers(host: string, url: string | undefined): void {
  if (!isLoopback(host))
    throw new CommandError('invalid', `--local listens only on loopback, and ${host} is not. ${SERVE_OTHERS}`);
  if (url && !isLoopback(new URL(url).hostname)) {
    throw new CommandError('invalid', `--local serves only this machine, but TESLIM_URL is ${url}. ${SERVE_OTHERS}`);
  }
}

/** A new database is made only when asked for: otherwise a missing DATABASE_URL would quietly serve an empty one. */
function folderOf({ data, demo, local }: StartOptions): DataFolder {
  const dir = data ?? (demo ? `${DEFAULT_DATA_DIR}-demo` : DEFAULT_DATA_DIR);
  if (local || demo) return { dir, mayCreate: ['postgres', 'pglite'] };
  return { dir, mayCreate: data ? ['postgres'] : [] };
}

function settingsOf(
  { port, host, demo = false, local = demo }: StartOptions,
  folder: DataFolder,
): Settings & { apiKey: string } {
  const env = {
    ...process.env,
    PORT: port?.toString() ?? process.env.PORT,
    TESLIM_HOST: host ?? process.env.TESLIM_HOST,
  };
  const { TESLIM_HOST, TESLIM_URL, DATABASE_URL } = readVariables(env);
  if (local) refuseOthers(TESLIM_HOST, TESLIM_URL);
  if (demo && DATABASE_URL)
    throw new CommandError('invalid', '--demo keeps its made-up data in a folder of its own: unset DATABASE_URL.');
  const settings = settingsFor(env, folder, { local, demo });
  // The other commands need a key. A laptop's stays the same, so that yesterday's curl line still works.
  const ownKey = local ? deriveKey(settings.secret, 'local key') : randomBytes(32);
  return { ...settings, apiKey: settings.apiKey ?? `tsl_local_${ownKey.toString('hex', 0, 16)}` };
}

function announceServer(
  { settings, log }: Context,
  dataDir: string,
  url: string,
  key: string,
  teardown: Teardown,
): void {
  try {
    makeFolder(dataDir);
    teardown.add(writeServerFile(dataDir, { url, key }));
  } catch (err) {
    // With DATABASE_URL nothing else needs the folder, and a container's disk may well be read-only.
    if (!settings.databaseUrl) throw err;
    log.debug({ err }, 'could not leave the server file');
  }
}

async function signInLine(ctx: Context, baseUrl: string): Promise<string> {
  if (!(await hasOperator(ctx))) await createOperator(ctx, { email: 'operator@localhost' });
  return `Sign in (the link works once):\n  ${await createSignInLink(ctx, { baseUrl })}\n`;
}

export async function start(options: StartOptions): Promise<void> {
  const folder = folderOf(options);
  const settings = settingsOf(options, folder);

  await withTeardown(async (teardown) => {
    const { ctx, database } = await openContext(settings, folder, teardown);
    teardown.add(await keepReporting(ctx, 'start'));
    const demo = settings.demo ? await openDemo(ctx, teardown) : null;
    const server = await serve(ctx, settings);
    teardown.add(server.close);
    await preparePortal(server.server);
    announceServer(ctx, folder.dir, server.url, settings.apiKey, teardown);
    // Quickstart may store a secret.
    if (settings.local) await adoptSecret(ctx);
    const client = ownClient(server.url, settings.apiKey, createApi(ctx).request);
    const quickstart = settings.local && !settings.demo ? await openQuickstart(client, teardown) : null;
    const worker = await startWorker(ctx);
    // Neither waits for the other, so that no new work comes in while the last of the old is finished.
    teardown.add(() => Promise.all([server.close(), worker.stop()]));
    await adoptSecret(ctx);
    demo?.goLive();

    const publicUrl = settings.url ?? server.url;
    console.log(`Teslim is running at ${publicUrl}\nDatabase: ${database}\n`);
    await quickstart?.greet();
    if (quickstart) console.log(`Send a message:\n  ${curlLine(server.url, settings.apiKey)}\n`);
    if (settings.local) console.log(await signInLine(ctx, publicUrl));
    else if (!(await hasOperator(ctx))) console.log(NO_OPERATOR);
    await teardown.stopped;
  });
}
