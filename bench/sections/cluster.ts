import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from '@/bench/client';
import { digits, percentile, printResult } from '@/bench/figures';
import { options } from '@/bench/options';
import { launch, type Running, using } from '@/bench/processes';
import type { Fleet } from '@/bench/seed';
import { ENV, type Stage } from '@/bench/stage';
import { CITUS_BINDIR, runOn, startCluster } from '@/test/support/citus';

const FLEET: Fleet = { name: 'quick', size: 100 };
// The same for every size, as when nodes are added to an installation.
const SHARDS = 8;
const SIZES = [1, 2, 4];
const WARM_UP = 2000;
const MESSAGES = 6000;
const PUBLISHERS = 128;
const MOST_UNDER_WAY = 1000;

const SERVER = { shared_preload_libraries: 'citus,pg_stat_statements', max_connections: '200' };

// Linux counts CPU time in hundredths of a second.
const TICK_MS = 10;

type Work = { statements: number; cpuMs: number };

/** Of a server's processes, those that have ended included. */
function cpuMsOf(dataDir: string): number {
  const server = readFileSync(join(dataDir, 'postmaster.pid'), 'utf8').split('\n')[0];
  let ticks = 0;
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
      if (pid === server || fields[1] === server) for (const field of fields.slice(11, 15)) ticks += Number(field);
    } catch {
      // It has just ended.
    }
  }
  return ticks * TICK_MS;
}

async function workSoFar(url: string, dataDir: string): Promise<Work> {
  const [{ statements }] = await runOn(url, 'select sum(calls)::float8 as statements from pg_stat_statements');
  return { statements, cpuMs: cpuMsOf(dataDir) };
}

async function deliver(stage: Stage, client: Client, count: number): Promise<void> {
  const arrivals = stage.receiver.expect();
  let published = 0;
  const publisher = async (): Promise<void> => {
    while (published < count) {
      if (published - arrivals.ids.size > MOST_UNDER_WAY) await sleep(10);
      else await (published++, client.publish(FLEET));
    }
  };
  await Promise.all([...Array.from({ length: PUBLISHERS }, publisher), arrivals.until(count)]);
}

async function addApplications(client: Client, origin: string): Promise<void> {
  for (let n = 0; n < FLEET.size; n++) {
    const uid = `app_${FLEET.name}_${n}`;
    await client.call('POST', '/app', JSON.stringify({ uid, name: uid, environment: 'sandbox' }));
    await client.call('POST', `/app/${uid}/endpoint`, JSON.stringify({ url: `${origin}/${FLEET.name}/${n}` }));
  }
}

/** The work for one message, from its publish to its arrival: the coordinator's, and then each node's. */
async function measure(stage: Stage, size: number): Promise<Work[]> {
  const dir = mkdtempSync(join(stage.dir, 'cluster-'));
  const citus = await startCluster(dir, size, SERVER);
  const servers = [citus.coordinator, ...citus.nodes];
  const env = { ...ENV, DATABASE_URL: citus.coordinator.url };
  const teslim = (role: string): Promise<Running> =>
    launch(process.execPath, ['dist/teslim.js', role, '--port', '0'], /(http:\/\/127\.0\.0\.1:\d+)/, env);
  const look = (): Promise<Work[]> =>
    Promise.all(
      servers.map(({ url }, n) => workSoFar(url, join(dir, n === 0 ? 'coordinator' : `node-${n}`, 'postgres'))),
    );
  try {
    await runOn(env.DATABASE_URL, 'create extension pg_stat_statements');
    const distribute = ['dist/teslim.js', 'admin', 'distribute', '--shards', String(SHARDS)];
    await promisify(execFile)(process.execPath, distribute, { env: { ...process.env, ...env } });
    return await using(teslim('worker'), () =>
      using(teslim('web'), async ({ address }) => {
        const client = new Client(address);
        await addApplications(client, stage.receiver.origin);
        await deliver(stage, client, WARM_UP);
        const before = await look();
        await deliver(stage, client, MESSAGES);
        return (await look()).map(({ statements, cpuMs }, n) => ({
          statements: (statements - (before[n]?.statements ?? NaN)) / MESSAGES,
          cpuMs: (cpuMs - (before[n]?.cpuMs ?? NaN)) / MESSAGES,
        }));
      }),
    );
  } finally {
    await citus.close();
    rmSync(dir, { recursive: true });
  }
}

export async function cluster(stage: Stage): Promise<void> {
  if (!CITUS_BINDIR)
    return console.log('  It did not run: set CITUS_BINDIR to the programs of a PostgreSQL with Citus.');
  const runs = SIZES.map((): Work[][] => []);
  for (let round = 0; round < options.rounds; round++)
    for (const [index, size] of SIZES.entries()) runs[index]?.push(await measure(stage, size));

  const medians = runs.map((rounds, index) => {
    const median = (server: number, of: keyof Work): number =>
      percentile(
        rounds.map((work) => work[server]?.[of] ?? NaN),
        0.5,
      );
    const servers = (rounds[0] ?? []).map((_, n) => ({
      statements: median(n, 'statements'),
      cpuMs: median(n, 'cpuMs'),
    }));
    const [coordinator, ...nodes] = servers;
    const line = (of: keyof Work): string =>
      `${digits(coordinator?.[of] ?? NaN)} on the coordinator, and ${nodes.map((node) => digits(node[of])).join(' + ')} on the nodes`;
    console.log(
      `  With ${SIZES[index]}, for a delivery\n    statements: ${line('statements')}\n    ms of CPU: ${line('cpuMs')}`,
    );
    return coordinator;
  });
  for (const of of ['statements', 'cpuMs'] as const) {
    const name = `the coordinator's ${of === 'cpuMs' ? 'CPU time' : of} with ${SIZES.at(-1)} nodes, over that with ${SIZES[0]}`;
    printResult(name, (medians.at(-1)?.[of] ?? NaN) / (medians[0]?.[of] ?? NaN));
  }
}
