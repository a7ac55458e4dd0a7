import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@/bench/client';
import { interleave, printFigures, printRatio, printResult } from '@/bench/figures';
import { using } from '@/bench/processes';
import { addFleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';
import { SWEEP_MS } from '@/lib/engine/lanes/sweeper';

const COUNT_STATEMENTS = `
  select coalesce(sum(calls), 0)::float8 as calls from public.pg_stat_statements
  where dbid = (select oid from pg_database where datname = current_database()) and query not like '%pg_stat_statements%'`;

function withIdleWorker(
  stage: Stage,
  endpoints: number,
  work: (measure: () => Promise<number>) => Promise<void>,
): Promise<void> {
  return stage.withSite(async (site: Site) => {
    const { sql } = site.ctx.db;
    await sql('create extension pg_stat_statements schema public');
    await addFleet(site, 'quick', endpoints);
    await settleTables(site);
    const count = async (): Promise<number> => (await sql<{ calls: number }>(COUNT_STATEMENTS))[0]?.calls ?? NaN;
    await using(site.teslim('worker'), () =>
      work(async () => {
        const before = await count();
        await sleep(SWEEP_MS);
        return (((await count()) - before) / SWEEP_MS) * 1000;
      }),
    );
  });
}

export async function idle(stage: Stage): Promise<void> {
  await withIdleWorker(stage, 100_000, (many) =>
    withIdleWorker(stage, 100, async (few) => {
      // Until the jobs that a worker runs at its start are done.
      await sleep(SWEEP_MS);
      const rates = await interleave({ '100 endpoints': few, '100,000 endpoints': many });
      printFigures(rates, 'queries a second');
      printRatio('times as many', rates['100,000 endpoints'], rates['100 endpoints']);
    }),
  );
}

const RETRIES = 20;
const WAIT_MS = 1000;

export async function retryLateness(stage: Stage): Promise<void> {
  await stage.withSite(async (site) => {
    const fleet = await addFleet(site, 'retry', RETRIES, 'restomenum-legacy');
    await using(site.teslim('start'), async ({ address }) => {
      const client = new Client(address);
      const { latest } = await interleave({
        async latest() {
          const arrivals = stage.receiver.expect();
          // Spaced so that they fall due at every point between two polls.
          for (let index = 0; index < RETRIES; index++) await client.publish(fleet).then(() => sleep(137));
          await arrivals.until(RETRIES);
          return Math.max(...arrivals.delaysMs) - WAIT_MS;
        },
      });
      printFigures({ [`the latest of ${RETRIES} retries`]: latest }, 'ms late');
      printResult('the latest of all, in ms', latest.most);
    });
  });
}
