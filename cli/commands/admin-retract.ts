import { setTimeout as sleep } from 'node:timers/promises';
import type { HoldOut } from '@/api/schemas/hold';
import type { ReachedOut, RetractionIn, RetractionOut } from '@/api/schemas/retraction';
import type { ServerOptions } from '@/cli/options';
import { printable } from '@/cli/printable';
import type { Client } from '@/client/client';
import { CommandError } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { isConfirmed, run, withClient } from './admin';

type HoldOptions = ServerOptions & { app?: string };

type Paged<Row> = { data: Row[]; iterator: string | null; done: boolean };

async function readAll<Row>(
  read: (query: { limit: number; iterator?: string }) => Promise<Paged<Row>>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let [iterator, done] = [undefined as string | undefined, false]; !done;) {
    const page = await read({ limit: 250, iterator });
    rows.push(...page.data);
    [iterator, done] = [page.iterator ?? undefined, page.done];
  }
  return rows;
}

/** With no application named, `applications` are those that have a hold of their own. */
type Holds = HoldOut & { applications?: { appId: string; appName: string; reason: string }[] };

async function readHolds(client: Client, app?: string): Promise<Holds> {
  if (app) return client('GET /app/{app_id}/hold', { params: { app_id: app } });
  const applications = await readAll((query) => client('GET /hold/application', { query }));
  return { ...(await client('GET /hold')), applications };
}

function describeHold({ held, scope, reason, since, releasing }: HoldOut, app?: string): string {
  if (!held) return app ? `${app} is not on hold.` : 'There is no hold over all applications.';
  const state = `${scope === 'all' ? 'All applications are' : `${app} is`} on hold since ${since}: ${printable(reason ?? '')}`;
  return releasing ? `${state}\nIt lifts as soon as the running retraction has found all its messages.` : state;
}

function describeHolds({ applications = [], ...hold }: Holds, app?: string): string {
  const own = applications.map(({ appId, appName, reason }) => printable(`  ${appName} (${appId}): ${reason}`));
  const heading = own.length > 0 ? ['These have a hold of their own, which `release --app` lifts:'] : [];
  return [describeHold(hold, app), ...heading, ...own].join('\n');
}

export function hold(reason: string | undefined, { app, ...options }: HoldOptions): Promise<void> {
  const ask = (client: Client): Promise<Holds> => {
    if (reason === undefined) return readHolds(client, app);
    const body = { reason };
    return app ? client('PUT /app/{app_id}/hold', { params: { app_id: app }, body }) : client('PUT /hold', { body });
  };
  return run(options, ask, (answer) => describeHolds(answer, app));
}

export function release({ app, force, ...options }: HoldOptions & { force?: boolean }): Promise<void> {
  const query = { force };
  const ask = async (client: Client): Promise<Holds> => {
    await (app
      ? client('DELETE /app/{app_id}/hold', { params: { app_id: app }, query })
      : client('DELETE /hold', { query }));
    return readHolds(client, app);
  };
  return run(options, ask, (answer) => describeHolds(answer, app));
}

const LOOK_MS = 250;

/** On the database itself there may be no worker, so this process takes the steps too. */
async function runToEnd(client: Client, ctx: Context | undefined, body: RetractionIn): Promise<RetractionOut> {
  let retraction = await client('POST /retraction', { body });
  const { id } = retraction;
  if (!body.dryRun) console.error(`Started ${id}. If you stop this command, a worker carries it on.`);
  const { stderr } = process;
  while (retraction.status === 'running') {
    if (stderr.isTTY) stderr.write(`\r\x1b[K${retraction.stage}: ${Math.floor(retraction.progress * 100)}%`);
    const more = ctx && (await (await import('@/lib/retractions/advance')).advanceRetraction(ctx, id));
    if (!more) await sleep(LOOK_MS);
    retraction = await client('GET /retraction/{retraction_id}', { params: { retraction_id: id } });
  }
  if (stderr.isTTY) stderr.write('\r\x1b[K');
  if (retraction.status === 'failed')
    throw new CommandError('conflict', `${id} failed. The log says why. Run it again before you release a hold.`);
  return retraction;
}

function describeCounts({ dryRun, erase, matched, stopped, alreadyDelivered, maybeDelivered }: RetractionOut): string {
  const done = erase ? 'retracted and erased' : 'retracted';
  const counts = [
    [dryRun ? `Messages that would be ${done}` : `Messages ${done}`, matched],
    [dryRun ? 'Deliveries that would be stopped' : 'Deliveries stopped', stopped],
    ['Already delivered', alreadyDelivered],
    ['Possibly received', maybeDelivered],
  ] as const;
  return counts.map(([name, count]) => `${name}: ${count.toLocaleString('en')}`).join('\n');
}

function describeReached({
  appId,
  appUid,
  appName,
  endpointUrl,
  alreadyDelivered,
  maybeDelivered,
}: ReachedOut): string {
  return printable(
    `  ${appName} (${appUid ?? appId}) ${endpointUrl}: ${alreadyDelivered} delivered, ${maybeDelivered} possibly`,
  );
}

type RetractOptions = HoldOptions & {
  type?: string[];
  tag?: string;
  text?: string;
  since?: Date;
  until?: Date;
  erase?: boolean;
  dryRun?: boolean;
  yes?: boolean;
};

export function retract(options: RetractOptions): Promise<void> {
  const { app: appId, type: eventTypes, tag, text: q, since, until, erase, dryRun, yes } = options;
  if (!(eventTypes ?? tag ?? q ?? since))
    throw new CommandError('invalid', 'Give at least one of --type, --tag, --text and --since.');
  const body = { appId, eventTypes, tag, q, since: since?.toISOString(), until: until?.toISOString(), erase };
  return withClient(options, async (client, ctx) => {
    let retraction = await runToEnd(client, ctx, { ...body, dryRun: true });
    if (!dryRun) {
      // A text may be only in a response or a hook call, which are no messages.
      if (retraction.matched === 0 && !(erase && q))
        throw new CommandError('invalid', 'No message matches, so nothing was retracted.');
      console.error(describeCounts(retraction));
      if (!yes && !process.stdin.isTTY)
        throw new CommandError('invalid', 'Nothing was retracted. Add --yes to go on without being asked.');
      if (!yes && !(await isConfirmed())) return;
      retraction = await runToEnd(client, ctx, body);
    }
    const params = { retraction_id: retraction.id };
    const endpoints = await readAll((query) => client('GET /retraction/{retraction_id}/endpoint', { params, query }));
    const lines = [describeCounts(retraction), ...endpoints.map(describeReached)];
    console.log(options.json ? JSON.stringify({ ...retraction, endpoints }) : lines.join('\n'));
  });
}
