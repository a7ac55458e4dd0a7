import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Order, Report } from '@/bench/bystander';
import { Client } from '@/bench/client';
import { digits, percentile } from '@/bench/figures';
import { type Neighbour, NEIGHBOURS } from '@/bench/neighbours';
import { options } from '@/bench/options';
import { peakMegabytes } from '@/bench/processes';
import { addFleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';

const PER_SECOND = 100;
const WARM_UP = { perSecond: 300, ms: 10_000 };
// A p95 of fewer than 500 arrivals is mostly chance, so a neighbour that is done sooner acts again.
const SHORTEST_MS = 5000;
// A neighbour that is held to a small share can take minutes, all of them alike.
const LONGEST_MS = 30_000;
const LOOK_MS = 100;

// A low priority is not enough: Linux would take that core for busy, and wake Teslim and PostgreSQL on the other.
const WHEN_IDLE = { execPath: 'chrt', execArgv: ['--idle', '0', process.execPath, ...process.execArgv] };

const IS_AT_WORK = `
  select exists (select from teslim.pending_delivery where endpoint_id <> 'ep_closing_0')
    or exists (select from teslim.outbox) or exists (select from teslim.recovery where filter is not null) as busy`;

type Watched = { quiet: Report; beside: Report; lastedMs: number; outcome: string; peakMb: number };

export async function nextWord<Word>(child: ChildProcess): Promise<Word> {
  const done = new AbortController();
  const ended = once(child, 'exit', done).then(() => Promise.reject(new Error(`${child.spawnargs.at(-1)} failed.`)));
  return (await Promise.race([once(child, 'message', done), ended]).finally(() => done.abort()))[0] as Word;
}

export async function publishDuring(
  bystander: ChildProcess,
  start: { address: string; perSecond: number },
  work: () => Promise<unknown>,
): Promise<Report> {
  bystander.send({ start } satisfies Order);
  const [report] = await Promise.all([
    nextWord<Report>(bystander),
    work().then(() => bystander.send('stop' satisfies Order)),
  ]);
  return report;
}

async function untilIdle({ ctx }: Site, signal: AbortSignal): Promise<void> {
  while ((await ctx.db.sql<{ busy: boolean }>(IS_AT_WORK))[0]?.busy) await sleep(LOOK_MS, null, { signal });
}

/** The window opens with the neighbour's first call, and closes when all the work that it caused is done. */
async function watch(site: Site, bystander: ChildProcess, neighbour: Neighbour): Promise<Watched> {
  const teslim = await site.teslim('start');
  const { address } = teslim;
  const over = new AbortController();
  const crowd = fork('bench/crowd.ts', { serialization: 'advanced', ...WHEN_IDLE });
  try {
    const origin = await nextWord<string>(crowd);
    const { act, describe } = await neighbour({
      site: { ...site, origin },
      address,
      client: new Client(address),
      crowd,
    });
    await settleTables(site);
    await publishDuring(bystander, { address, perSecond: WARM_UP.perSecond }, () => sleep(WARM_UP.ms));
    const steady = { address, perSecond: PER_SECOND };
    const quiet = await publishDuring(bystander, steady, () => sleep(SHORTEST_MS));

    let [lastedMs, finished] = [0, false];
    const beside = await publishDuring(bystander, steady, async () => {
      const start = performance.now();
      const acting = (async (): Promise<void> => {
        do await act().then(() => untilIdle(site, over.signal));
        while (performance.now() - start < SHORTEST_MS);
      })();
      finished = await Promise.race([acting.then(() => true), sleep(LONGEST_MS, false)]);
      lastedMs = performance.now() - start;
    });
    const outcome = `${await describe()}${finished ? '' : '; it was still at work'}`;
    return { quiet, beside, lastedMs, outcome, peakMb: peakMegabytes(teslim.pid) };
  } finally {
    over.abort();
    crowd.kill();
    teslim.signal('SIGKILL');
    await teslim.exited;
  }
}

const p95Of = ({ delaysMs }: Report): number => percentile(delaysMs, 0.95);

function medianP95(rounds: Watched[], window: 'quiet' | 'beside'): number {
  return percentile(
    rounds.map((round) => p95Of(round[window])),
    0.5,
  );
}

function printRound({ quiet, beside, lastedMs, outcome, peakMb }: Watched): void {
  console.log(`    p95 ${digits(p95Of(beside))} ms, quiet ${digits(p95Of(quiet))} ms; ${beside.delaysMs.length} arrivals and ${beside.refusals} refusals in ${digits(lastedMs / 1000)} s; peak memory ${digits(peakMb)} MB
       the neighbour: ${outcome}`);
}

export async function neighbours(stage: Stage): Promise<void> {
  const bystander = fork('bench/bystander.ts');
  const origin = await nextWord<string>(bystander);
  for (const [name, neighbour] of Object.entries(NEIGHBOURS)) {
    if (options.neighbour?.every((text) => !name.includes(text))) continue;
    console.log(`  ${name}`);
    const rounds: Watched[] = [];
    while (rounds.length < options.rounds) {
      const round = await stage.withSite(async (site) => {
        await addFleet({ ...site, origin }, 'closing', 1);
        return watch(site, bystander, neighbour);
      });
      printRound(round);
      rounds.push(round);
    }
    const worstMs = Math.max(...rounds.flatMap(({ beside }) => beside.delaysMs));
    const [p95, quietP95] = [medianP95(rounds, 'beside'), medianP95(rounds, 'quiet')];
    console.log(
      `    => worst ${digits(worstMs)} ms; p95 ${digits(p95)} ms, ${digits(p95 / quietP95)} times the quiet ${digits(quietP95)} ms`,
    );
  }
  bystander.disconnect();
}
