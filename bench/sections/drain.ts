import { type Backlog, type Baseline, bestSettings, drainBaseline, drainSite, drainTeslim } from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { addBacklog, addFleet, addHistory, daysAgo, settleTables } from '@/bench/seed';
import type { Stage } from '@/bench/stage';
import { adoptRetention } from '@/lib/retention/setting';

const FEW: Backlog = { backlog: 40_000, endpoints: 100 };
const MANY: Backlog = { backlog: 20_000, endpoints: 20_000 };

async function atItsBest(stage: Stage, baseline: Baseline, load: Backlog): Promise<() => Promise<number>> {
  const settings = await bestSettings(stage, baseline);
  return () => drainBaseline(stage, baseline, load, settings);
}

export async function drainFew(stage: Stage): Promise<void> {
  const rates = await interleave({
    Teslim: () => drainTeslim(stage, FEW),
    'graphile-worker': await atItsBest(stage, 'graphile-worker', FEW),
    'graphile-worker, batched': await atItsBest(stage, 'graphile-worker, batched', FEW),
    BullMQ: await atItsBest(stage, 'BullMQ', FEW),
    'bare loop': await atItsBest(stage, 'bare loop', FEW),
  });
  printFigures(rates, 'a second');
  printRatio('times graphile-worker', rates.Teslim, rates['graphile-worker']);
  printRatio('times graphile-worker, batched', rates.Teslim, rates['graphile-worker, batched']);
  printRatio('times BullMQ', rates.Teslim, rates.BullMQ);
  printRatio('share of the bare loop', rates.Teslim, rates['bare loop']);
}

export async function drainMany(stage: Stage): Promise<void> {
  const rates = await interleave({
    Teslim: () => drainTeslim(stage, MANY),
    'graphile-worker': await atItsBest(stage, 'graphile-worker', MANY),
  });
  printFigures(rates, 'a second');
  printRatio('times graphile-worker', rates.Teslim, rates['graphile-worker']);
}

export async function drainSlow(stage: Stage): Promise<void> {
  const load = { ...FEW, endpoints: 200 };
  const rates = await interleave({
    instant: () => drainTeslim(stage, load),
    '100 ms': () => drainTeslim(stage, load, 'slow'),
  });
  printFigures(rates, 'a second');
  printRatio('share of the instant rate', rates['100 ms'], rates.instant);
}

const STORED = 1_000_000;
// More than a run gives the worker time to delete.
const EXPIRED = 400_000;

export async function drainFull(stage: Stage): Promise<void> {
  await stage.withSite(async (site) => {
    // A database that first starts with older rows in it keeps them all.
    await adoptRetention(site.ctx);
    const fleet = await addFleet(site, 'quick', FEW.endpoints);
    await addHistory(site, fleet, STORED, { since: daysAgo(29), until: daysAgo(0) });
    const countExpired = (): Promise<number> =>
      site.ctx.db.prisma.finishedDelivery.count({ where: { finishedAt: { lt: new Date(daysAgo(30)) } } });
    let from = STORED;

    const rates = await interleave({
      'empty tables': () => drainTeslim(stage, FEW),
      async 'a million stored, retention running'() {
        await addHistory(site, fleet, EXPIRED, { since: daysAgo(40), until: daysAgo(31), from });
        await addBacklog(site, fleet, FEW.backlog, { from: from + EXPIRED });
        from += EXPIRED + FEW.backlog;
        await settleTables(site);
        const before = await countExpired();
        const rate = await drainSite(stage, site, FEW.backlog);
        const left = await countExpired();
        console.log(`  retention deleted ${before - left} deliveries during a run`);
        if (left === 0 || left === before) throw new Error('Retention was not at work for the whole run.');
        return rate;
      },
    });
    printFigures(rates, 'a second');
    printRatio('share of the empty rate', rates['a million stored, retention running'], rates['empty tables']);
  });
}
