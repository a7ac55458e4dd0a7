import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline/promises';
import type { RetentionOut } from '@/api/routes/retention';
import { ownClient } from '@/cli/client';
import { kindIn } from '@/cli/embedded/data-folder';
import { isLocked } from '@/cli/embedded/lock-folder';
import { findServer } from '@/cli/find-server';
import { urlOf } from '@/cli/http-server';
import type { ServerOptions } from '@/cli/options';
import { withTeardown } from '@/cli/teardown';
import type { Client } from '@/client/client';
import { readVariables, refuseEmpty } from '@/lib/base/settings';
import type { Context } from '@/lib/context';

/** It is given a `ctx` only if the routes run in this process. */
type Ask<T> = (client: Client, ctx?: Context) => Promise<T>;

/** With no server to ask, and perhaps no key yet, the same routes run here, on the database itself. */
async function askDatabase<T>(dataDir: string, ask: Ask<T>): Promise<T> {
  const [{ createApi }, { openContext, settingsFor }] = await Promise.all([
    import('@/api/app'),
    import('@/cli/open-context'),
  ]);
  const apiKey = `tsl_local_${randomBytes(32).toString('hex')}`;
  const { TESLIM_HOST: host, PORT: port, TESLIM_URL = urlOf({ host, port }) } = readVariables(process.env);
  const folder = { dir: dataDir, mayCreate: [] };
  const settings = { ...settingsFor({ ...process.env, TESLIM_URL }, folder), apiKey, logLevel: 'error' as const };
  return withTeardown(async (teardown) => {
    const { ctx } = await openContext(settings, folder, teardown);
    return ask(ownClient(urlOf(settings), apiKey, createApi(ctx).request), ctx);
  });
}

async function reachesDatabase({ url, key, data }: ServerOptions): Promise<boolean> {
  const { DATABASE_URL, TESLIM_URL, TESLIM_API_KEY } = readVariables(process.env);
  if (url || key) return false;
  refuseEmpty(process.env, 'DATABASE_URL');
  if (DATABASE_URL) return true;
  if (TESLIM_URL && TESLIM_API_KEY) return false;
  return kindIn(data) !== null && !(await isLocked(data));
}

export async function withClient<Result>(options: ServerOptions, ask: Ask<Result>): Promise<Result> {
  return (await reachesDatabase(options)) ? askDatabase(options.data, ask) : ask(findServer(options));
}

export async function run<Result>(
  options: ServerOptions,
  ask: (client: Client) => Promise<Result>,
  describe: (result: Result) => string,
): Promise<void> {
  const result = await withClient(options, ask);
  console.log(options.json ? JSON.stringify(result) : describe(result));
}

export async function rekey(options: ServerOptions): Promise<void> {
  await run(
    options,
    (client) => client('POST /admin/rekey'),
    ({ resealed, outdated }) =>
      [
        `Values encrypted anew: ${resealed}. TESLIM_SECRET_PREVIOUS is no longer needed.`,
        ...outdated.map(
          ({ command, host, pid }) =>
            `\`teslim ${command}\` on ${host} (pid ${pid}) still has the old secret, and cannot work. Start it again with the new one.`,
        ),
      ].join('\n'),
  );
}

const OUTCOMES = {
  started: 'being sent',
  disabled: 'not sent, as the endpoint is disabled',
  running: 'a recovery is already running',
};

export async function recover(options: ServerOptions & { since: Date; activate?: boolean }): Promise<void> {
  const { since, activate } = options;
  const body = { since: since.toISOString(), activate };
  await run(
    options,
    (client) => client('POST /admin/recover', { body }),
    ({ data }) => {
      const lines = data.map(
        ({ endpointId, url, total, more, outcome }) =>
          `${endpointId} ${url}: ${total}${more ? '+' : ''} missed, ${OUTCOMES[outcome]}`,
      );
      return lines.join('\n') || `No endpoint has missed a message since ${since.toISOString()}.`;
    },
  );
}

function describeRetention({ retention, previous, deletes }: RetentionOut, verb: string): string {
  const count = (amount: number): string => amount.toLocaleString('en');
  const { messages, deliveries, missed, exact } = deletes;
  const what =
    messages + deliveries === 0
      ? 'nothing that is stored now'
      : `${exact ? '' : 'at least '}${count(messages)} messages and ${count(deliveries)} deliveries, ${count(missed)} of which never arrived and could still be recovered`;
  return `A retention of ${retention}${previous ? `, in place of ${previous},` : ''} ${verb} ${what}.`;
}

export async function isConfirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y(es)?$/i.test((await terminal.question('Go on? (y/N) ').finally(() => terminal.close())).trim());
}

/** Shows what a retention would delete and, at a terminal, asks before it sets it. `variable` is the setting that it overrides. */
export async function changeRetention<Result>(
  options: ServerOptions & { dryRun?: boolean },
  variable: string,
  set: (client: Client, dryRun: boolean) => Promise<Result>,
  describe: (result: Result, verb: string) => string,
): Promise<void> {
  const call = (dryRun: boolean, say: (result: Result) => string): Promise<void> =>
    run(options, (client) => set(client, dryRun), say);
  if (options.dryRun || (process.stdin.isTTY && !options.json)) {
    await call(true, (result) => describe(result, 'would delete'));
    if (options.dryRun || !(await isConfirmed())) return;
  }
  await call(
    false,
    (result) =>
      `${describe(result, 'is set. It deletes')}\nGive every process the same ${variable}, or none: a longer one would replace it.`,
  );
}

export function setRetention(retention: string, options: ServerOptions & { dryRun?: boolean }): Promise<void> {
  return changeRetention(
    options,
    'TESLIM_RETENTION',
    (client, dryRun) => client('POST /admin/retention', { body: { retention, dryRun } }),
    describeRetention,
  );
}
