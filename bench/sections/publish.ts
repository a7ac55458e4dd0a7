import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@/bench/client';
import { bestSettings, launchBaseline } from '@/bench/contenders';
import { interleave, percentile, printFigures, printRatio } from '@/bench/figures';
import { using } from '@/bench/processes';
import { addBacklog, addFleet, type Fleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';

const FLEET: Fleet = { name: 'quick', size: 100 };

const SUSTAINED_MS = Number(process.env.BENCH_SUSTAINED_MS ?? 60_000);
const PUBLISHERS = 128;
// Publishers stop this far ahead of the arrivals, so the rate is one that the whole path can keep up.
const MOST_UNDER_WAY = 2000;

const PACED_PER_SECOND = 200;
const PACED_SECONDS = 10;
const WARM_UP_SECONDS = 5;

type Load = (stage: Stage, client: Client) => Promise<number>;

/** Arrivals a second. */
export async function publishFlatOut(stage: Stage, client: Client): Promise<number> {
  const arrivals = stage.receiver.expect();
  const start = performance.now();
  let published = 0;
  const publisher = async (): Promise<void> => {
    while (performance.now() < start + SUSTAINED_MS) {
      if (published - arrivals.ids.size > MOST_UNDER_WAY) await sleep(10);
      else await client.publish(FLEET).then(() => published++);
    }
  };
  await Promise.all(Array.from({ length: PUBLISHERS }, publisher));
  await arrivals.until(published);
  return (published / (arrivals.lastAt - start)) * 1000;
}

/** The 95th percentile of the time from sending a publish to its arrival. No publish waits for the one before it. */
async function publishPaced(stage: Stage, client: Client): Promise<number> {
  const pace = async (seconds: number): Promise<number[]> => {
    const [arrivals, start, count] = [stage.receiver.expect(), performance.now(), seconds * PACED_PER_SECOND];
    const publishes: Promise<unknown>[] = [];
    for (let index = 0; index < count; index++) {
      await sleep(Math.max(0, start + (index * 1000) / PACED_PER_SECOND - performance.now()));
      publishes.push(client.publish(FLEET));
    }
    await Promise.all([...publishes, arrivals.until(count)]);
    return arrivals.delaysMs;
  };
  await pace(WARM_UP_SECONDS);
  return percentile(await pace(PACED_SECONDS), 0.95);
}

function onSite(stage: Stage, site: Site, load: Load): Promise<number> {
  return using(site.teslim('start'), ({ address }) => load(stage, new Client(address)));
}

function onTeslim(stage: Stage, load: Load, prepare?: (site: Site) => Promise<void>): Promise<number> {
  return stage.withSite(async (site) => {
    await addFleet(site, 'quick', FLEET.size);
    await prepare?.(site);
    return onSite(stage, site, load);
  });
}

async function onBaseline(stage: Stage, load: Load): Promise<number> {
  const order = { ...(await bestSettings(stage, 'graphile-worker')), backlog: 0, endpoints: FLEET.size };
  return stage.withSite((site) =>
    using(launchBaseline(site, 'graphile-worker', order), ({ address }) => load(stage, new Client(address))),
  );
}

export async function sustained(stage: Stage): Promise<void> {
  const rates = await interleave({
    Teslim: () => onTeslim(stage, publishFlatOut),
    'graphile-worker': () => onBaseline(stage, publishFlatOut),
  });
  printFigures(rates, 'a second');
  printRatio('times graphile-worker', rates.Teslim, rates['graphile-worker']);
}

export async function latency(stage: Stage): Promise<void> {
  await stage.withSite(async (crowded) => {
    await addFleet(crowded, 'quick', FLEET.size);
    // Its receiver is quick, so the worker drains it flat out. The extra keeps a million there until the last run.
    await addBacklog(crowded, await addFleet(crowded, 'bulk', 1), 1_060_000);
    await settleTables(crowded);
    const p95 = await interleave({
      Teslim: () => onTeslim(stage, publishPaced),
      'graphile-worker': () => onBaseline(stage, publishPaced),
      'Teslim, 1,000 endpoints hang': () =>
        onTeslim(stage, publishPaced, async (site) => addBacklog(site, await addFleet(site, 'hang', 1000), 20_000)),
      'Teslim, a backlog of a million': () => onSite(stage, crowded, publishPaced),
    });
    printFigures(p95, 'ms at p95');
    printRatio('times graphile-worker', p95.Teslim, p95['graphile-worker']);
    printRatio('beside those that hang, times quiet', p95['Teslim, 1,000 endpoints hang'], p95.Teslim);
    printRatio('beside the backlog, times quiet', p95['Teslim, a backlog of a million'], p95.Teslim);
  });
}
