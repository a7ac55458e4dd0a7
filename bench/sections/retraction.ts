import { fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@/api/schemas/common';
import type { ReceiptOut, RetractionOut } from '@/api/schemas/retraction';
import { Client } from '@/bench/client';
import { digits, percentile, printResult } from '@/bench/figures';
import { using } from '@/bench/processes';
import { type Arrivals, newPayload } from '@/bench/receiver';
import { addFleet, type Fleet, memberOf, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';
import { nextWord, publishDuring } from './neighbours';

const WRONG = 'price.changed';
/** A round gives each application one message. Every sixth is a right one. */
const SIZE = { applications: 1000, rounds: 120, roundsBeforeHold: 6 };
/** One runs at an endpoint at a time, so the applications take turns at them. */
const RECOVERIES = ['recover', 'replay-missing', 'bulk-replay'];
const BATCH = 500;
const PER_SECOND = 100;
const QUIET_MS = 5000;
const LOOK_MS = 200;

type Published = { wrong: Set<string>; right: Set<string> };

function check(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise);
}

async function call<Answer>(client: Client, method: string, path: string, body?: object): Promise<Answer> {
  return JSON.parse((await client.call(method, path, body && JSON.stringify(body))) || 'null') as Answer;
}

async function readAll<Row>(client: Client, path: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (let page: Page<Row> | undefined; !page?.done; rows.push(...page.data))
    page = await call<Page<Row>>(client, 'GET', `${path}?limit=250${page ? `&iterator=${page.iterator}` : ''}`);
  return rows;
}

async function publishRound(client: Client, fleet: Fleet, round: number, published: Published): Promise<void> {
  const [eventType, ids] = round % 6 === 5 ? ['order.created', published.right] : [WRONG, published.wrong];
  const payload: unknown = JSON.parse(newPayload());
  const all = Array.from({ length: fleet.size }, (_, n) => ({ appId: memberOf(fleet, n).appId, eventType, payload }));
  for (let start = 0; start < all.length; start += BATCH) {
    const messages = all.slice(start, start + BATCH);
    const { data } = await call<{ data: { id: string }[] }>(client, 'POST', '/msg/batch?with_content=false', {
      messages,
    });
    for (const { id } of data) ids.add(id);
  }
}

async function forEachMember(fleet: Fleet, work: (app: string, endpoint: string) => Promise<unknown>): Promise<void> {
  const inTurn = async (first: number): Promise<void> => {
    for (let n = first; n < fleet.size; n += 4) {
      const { appId, endpointId } = memberOf(fleet, n);
      await work(`/app/${appId}`, `/app/${appId}/endpoint/${endpointId}`);
    }
  };
  await Promise.all([0, 1, 2, 3].map(inTurn));
}

async function runToEnd(client: Client, dryRun: boolean): Promise<RetractionOut> {
  const start = performance.now();
  let retraction = await call<RetractionOut>(client, 'POST', '/retraction', { eventTypes: [WRONG], dryRun });
  while (retraction.status === 'running') {
    await sleep(LOOK_MS);
    retraction = await call(client, 'GET', `/retraction/${retraction.id}`);
  }
  check(retraction.status === 'finished', 'The retraction failed.');
  printResult(
    `seconds to ${dryRun ? 'count' : 'retract'} ${retraction.matched} messages`,
    (performance.now() - start) / 1000,
  );
  return retraction;
}

const IS_AT_WORK = `
  select from teslim.pending_delivery union all select from teslim.recovery where filter is not null limit 1`;

/** Asks for the wrong messages by every route that there is, and then holds the receiver's log to the list. */
async function verify(
  { ctx }: Site,
  client: Client,
  fleet: Fleet,
  { wrong, right, retraction, arrivals }: Published & { retraction: RetractionOut; arrivals: Arrivals },
): Promise<void> {
  const listed = (await readAll<ReceiptOut>(client, `/retraction/${retraction.id}/delivered`)).map(
    ({ msgId }) => msgId,
  );
  await arrivals.until(right.size + listed.length);
  const since = new Date(0);
  let [fed, asked] = [0, 0];
  await forEachMember(fleet, async (app, endpoint) => {
    const feed = await readAll<{ id: string }>(client, `${app}/feed`);
    check(
      feed.every(({ id }) => right.has(id)),
      `The feed of ${app} gave a wrong message.`,
    );
    fed += feed.length;
    const [{ id } = { id: '' }] = (
      await call<Page<{ id: string }>>(client, 'GET', `${app}/delivery?event_types=${WRONG}&limit=1`)
    ).data;
    const again = await client.call('POST', `${app}/delivery/${id}/redeliver`).catch(String);
    check(again.includes('message-retracted'), `Redeliver answered ${again}`);
    await call(client, 'POST', `${endpoint}/${RECOVERIES[asked++ % RECOVERIES.length]}`, { since });
  });
  while ((await ctx.db.sql(IS_AT_WORK)).length > 0) await sleep(LOOK_MS);

  const logged = [...arrivals.ids].filter((id) => wrong.has(id));
  check(fed === right.size && [...right].every((id) => arrivals.ids.has(id)), 'A right message did not arrive.');
  check(
    logged.sort().join() === listed.sort().join(),
    `${logged.length} wrong messages arrived, and ${listed.length} are listed.`,
  );
  check(
    retraction.matched === wrong.size && retraction.stopped === wrong.size - logged.length,
    'The counts are wrong.',
  );
  console.log(
    `  ${retraction.stopped} were stopped, ${listed.length} had gone and are listed, and all ${right.size} right ones arrived`,
  );
}

/** Each application is held by itself, since a hold over all would stop the bystander too. */
export async function retraction(stage: Stage, size = SIZE): Promise<void> {
  const bystander = fork('bench/bystander.ts');
  const origin = await nextWord<string>(bystander);
  await stage.withSite(async (site) => {
    await addFleet({ ...site, origin }, 'closing', 1);
    const fleet = await addFleet(site, 'quick', size.applications);
    await using(site.teslim('start'), async ({ address }) => {
      const [client, arrivals] = [new Client(address), stage.receiver.expect()];
      const published: Published = { wrong: new Set(), right: new Set() };
      for (let round = 0; round < size.rounds; round++) {
        if (round === size.roundsBeforeHold)
          await forEachMember(fleet, (app) => call(client, 'PUT', `${app}/hold`, { reason: 'Wrong prices' }));
        await publishRound(client, fleet, round, published);
      }
      await settleTables(site);

      const p95During = async (work: () => Promise<unknown>): Promise<number> =>
        percentile((await publishDuring(bystander, { address, perSecond: PER_SECOND }, work)).delaysMs, 0.95);
      await p95During(() => sleep(QUIET_MS / 2));
      const quiet = await p95During(() => sleep(QUIET_MS));
      const counting = await p95During(() => runToEnd(client, true));
      let done: RetractionOut | undefined;
      const retracting = await p95During(async () => (done = await runToEnd(client, false)));
      console.log(
        `  => another application's p95: ${digits(quiet)} ms when quiet, ${digits(counting)} ms during the count, ${digits(retracting)} ms during the retraction`,
      );

      await forEachMember(fleet, (app) => call(client, 'DELETE', `${app}/hold`));
      if (done) await verify(site, client, fleet, { ...published, retraction: done, arrivals });
    });
  });
  bystander.disconnect();
}
