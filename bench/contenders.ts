import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Order } from './baselines/deliver';
import { launch, type Running, using } from './processes';
import type { Arrivals, Manner } from './receiver';
import { addBacklog, addFleet, settleTables } from './seed';
import type { Site, Stage } from './stage';

export type Baseline = 'graphile-worker' | 'graphile-worker, batched' | 'BullMQ' | 'bare loop';
export type Settings = Pick<Order, 'concurrency' | 'localQueue' | 'completionDelayMs'>;
export type Backlog = { backlog: number; endpoints: number };

const SCRIPTS = {
  'graphile-worker': 'baselines/graphile.ts',
  'graphile-worker, batched': 'baselines/graphile.ts',
  BullMQ: 'bullmq/worker.mjs',
  'bare loop': 'baselines/bare.ts',
};
const CONCURRENCIES = [10, 32, 100, 300];
const LOCAL_QUEUES = [300, 1000, 3000];
const COMPLETION_DELAYS_MS = [0, 50, 250];
const TRIAL: Backlog = { backlog: 5000, endpoints: 100 };
// Long enough for the largest local queue to be filled several times.
const BATCHED_TRIAL: Backlog = { backlog: 12_000, endpoints: 100 };

export function launchBaseline(
  site: Site,
  baseline: Baseline,
  order: Omit<Order, 'databaseUrl' | 'url'>,
): Promise<Running> {
  const whole: Order = { ...order, databaseUrl: site.url, url: `${site.origin}/quick` };
  return launch(
    process.execPath,
    ['--import', 'tsx', `bench/${SCRIPTS[baseline]}`, JSON.stringify(whole)],
    /^ready ?(.*)/,
  );
}

async function rateOf(arrivals: Arrivals, count: number): Promise<number> {
  await arrivals.until(count);
  return arrivals.perSecond;
}

/** Redis keeps its defaults, so unlike Postgres it syncs nothing to disk before it answers. */
function withRedis<T>(stage: Stage, work: (socket: string) => Promise<T>): Promise<T> {
  if (!existsSync('bench/bullmq/node_modules'))
    execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: 'bench/bullmq' });
  const dir = mkdtempSync(join(stage.dir, 'redis-'));
  const socket = join(dir, 'socket');
  return using(launch('redis-server', ['--port', '0', '--unixsocket', socket, '--dir', dir], /ready to accept/i), () =>
    work(socket),
  );
}

/** Deliveries a second, from the first arrival to the last. */
export function drainBaseline(stage: Stage, baseline: Baseline, load: Backlog, settings: Settings): Promise<number> {
  return stage.withSite((site) => {
    const arrivals = stage.receiver.expect();
    const drain = (redisSocket?: string): Promise<number> =>
      using(launchBaseline(site, baseline, { ...load, ...settings, redisSocket }), () =>
        rateOf(arrivals, load.backlog),
      );
    return baseline === 'BullMQ' ? withRedis(stage, drain) : drain();
  });
}

const bestKnown = new Map<Baseline, Settings>();

/** Tries one setting at a time, with the others at their best so far. */
export async function bestSettings(stage: Stage, baseline: Baseline): Promise<Settings> {
  const known = bestKnown.get(baseline);
  if (known) return known;
  const batched = baseline === 'graphile-worker, batched';
  const choices = {
    concurrency: CONCURRENCIES,
    ...(batched && { localQueue: LOCAL_QUEUES, completionDelayMs: COMPLETION_DELAYS_MS }),
  };
  let best: Settings = { concurrency: 1, ...(batched && { localQueue: 1000, completionDelayMs: 50 }) };
  for (const [name, values] of Object.entries(choices)) {
    const tried = values.map((value) => ({ ...best, [name]: value }));
    const rates: number[] = [];
    for (const settings of tried)
      rates.push(await drainBaseline(stage, baseline, batched ? BATCHED_TRIAL : TRIAL, settings));
    const winner = rates.indexOf(Math.max(...rates));
    console.log(`  ${baseline} does best with ${name} ${values[winner]}, of ${values.join(', ')}`);
    best = tried[winner] ?? best;
  }
  bestKnown.set(baseline, best);
  return best;
}

/** Runs a worker on the backlog that a site holds, and checks that it has recorded all of it. */
export async function drainSite(stage: Stage, site: Site, count: number, staying = 0): Promise<number> {
  const arrivals = stage.receiver.expect();
  const rate = await using(site.teslim('worker'), () => rateOf(arrivals, count));
  const left = await site.ctx.db.prisma.pendingDelivery.count();
  if (left > staying) throw new Error(`${left - staying} deliveries arrived and were not recorded.`);
  return rate;
}

export function drainTeslim(stage: Stage, { backlog, endpoints }: Backlog, manner: Manner = 'quick'): Promise<number> {
  return stage.withSite(async (site) => {
    await addBacklog(site, await addFleet(site, manner, endpoints), backlog);
    await settleTables(site);
    return drainSite(stage, site, backlog);
  });
}
