import {
  type Backlog,
  type Baseline,
  bestConcurrency,
  drainBaseline,
  drainSite,
  drainTeslim,
} from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { addBacklog, addFleet, addHistory, settleTables } from '@/bench/seed';
import type { Stage } from '@/bench/stage';
import { DAY_MS } from '@/policy/time';

const FEW: Backlog = { backlog: 40_000, endpoints: 100 };
const MANY: Backlog = { backlog: 20_000, endpoints: 20_000 };

async function atItsBest(stage: Stage, baseline: Baseline, load: Backlog): Promise<() => Promise<number>> {
  const concurrency = await bestConcurrency(stage, baseline);
  return () => drainBaseline(stage, baseline, load, concurrency);
}

export async function drainFew(stage: Stage): Promise<void> {
  const rates = await interleave({
    Teslim: () => drainTeslim(stage, FEW),
    'graphile-worker': await atItsBest(stage, 'graphile-worker', FEW),
    BullMQ: await atItsBest(stage, 'BullMQ', FEW),
    'bare loop': await atItsBest(stage, 'bare loop', FEW),
  });
  printFigures(rates, 'a second');
  printRatio('times graphile-worker', rates.Teslim, rates['graphile-worker'], { atLeast: 4 });
  printRatio('times BullMQ', rates.Teslim, rates.BullMQ, { atLeast: 2 });
  printRatio('share of the bare loop', rates.Teslim, rates['bare loop'], null);
}

export async function drainMany(stage: Stage): Promise<void> {
  const rates = await interleave({
    Teslim: () => drainTeslim(stage, MANY),
    'graphile-worker': await atItsBest(stage, 'graphile-worker', MANY),
  });
  printFigures(rates, 'a second');
  printRatio('times graphile-worker', rates.Teslim, rates['graphile-worker'], { atLeast: 3 });
}

export async function drainSlow(stage: Stage): Promise<void> {
  const load = { ...FEW, endpoints: 200 };
  const rates = await interleave({
    instant: () => drainTeslim(stage, load),
    '100 ms': () => drainTeslim(stage, load, 'slow'),
  });
  printFigures(rates, 'a second');
  printRatio('share of the instant rate', rates['100 ms'], rates.instant, { atLeast: 0.7 });
}

/** The oldest fifth of the history is past its retention, which is more than the runs give the worker time to delete. */
export async function drainFull(stage: Stage): Promise<void> {
  await stage.withSite(async (site) => {
    let stored = 1_250_000;
    const fleet = await addFleet(site, 'quick', FEW.endpoints);
    await addHistory(site, fleet, stored, { since: Date.now() - 37.5 * DAY_MS, until: Date.now() });
    const countExpired = (): Promise<number> =>
      site.ctx.db.prisma.message.count({ where: { createdAt: { lt: new Date(Date.now() - 30 * DAY_MS) } } });
    const countFinished = (): Promise<number> =>
      site.ctx.db.prisma.delivery.count({ where: { status: { not: 'pending' } } });

    const rates = await interleave({
      'empty tables': () => drainTeslim(stage, FEW),
      async 'a million stored, retention running'() {
        const before = await countFinished();
        await addBacklog(site, fleet, FEW.backlog, { from: stored });
        stored += FEW.backlog;
        await settleTables(site);
        const rate = await drainSite(stage, site, FEW.backlog);
        console.log(`  retention deleted ${before + FEW.backlog - (await countFinished())} deliveries during a run`);
        if ((await countExpired()) === 0) throw new Error('Retention ran out of work during the run.');
        return rate;
      },
    });
    printFigures(rates, 'a second');
    printRatio('share of the empty rate', rates['a million stored, retention running'], rates['empty tables'], {
      atLeast: 0.7,
    });
  });
}
