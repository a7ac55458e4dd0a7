import { join } from 'node:path';
import type pg from 'pg';
import { Client } from '@/bench/client';
import type { PostgresPrograms } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { createPool } from '@/lib/base/db/connect';
import { createLog } from '@/lib/base/log';
import { seededRandom } from '@/policy/simulator/chance';
import { MINUTE_MS } from '@/policy/time';
import { count, seconds, timeOf } from './checks/check';
import { Cluster } from './cluster';
import { openDisk } from './disk';
import { appOf, createFleet, termsOfEndpoints } from './fleet';
import { watchJoin } from './join';
import { type Ledger, newLedger } from './ledger';
import { startLoad } from './load';
import { startNetwork } from './network';
import { type LoneStep, planFaults } from './plan';
import { startReceiver } from './receiver';
import { Saboteur } from './saboteur';
import { until } from './until';
import { Witness } from './witness';

export type Trial = { seed: number; messages: number; rounds: number; lone: LoneStep[]; perSecond: number };

const POSTGRES = { fsync: 'on', synchronous_commit: 'on' };
export const LOOK_MS = 250;
const HEALING_MS = 5 * MINUTE_MS;

export function announce(ledger: Ledger, what: string): void {
  console.log(`${timeOf(Date.now())} ${count(ledger.accepted.length).padStart(9)} accepted  ${what}`);
}

/** Waits until nothing is left to do, and completes the ledger. */
export async function heal(ledger: Ledger, witness: Witness): Promise<Ledger> {
  const healedAt = Date.now();
  await until(HEALING_MS, async () => Object.values(await witness.countUnfinished()).every((rows) => rows === 0));
  console.log(`${timeOf(Date.now())} healing took ${seconds(Date.now() - healedAt)}`);
  // A copy, since closing the cluster adds exits.
  return structuredClone({ ...ledger, ...(await witness.testify()) });
}

/** Load and faults, then healing. `dir` gets the server's folder and the logs. */
export async function runTrial(trial: Trial, programs: PostgresPrograms, dir: string): Promise<Ledger> {
  const ledger = newLedger(termsOfEndpoints());
  const postgres = await startPostgres({ programs, dir, config: POSTGRES });
  const dataDir = join(dir, 'postgres');
  const open = (connectionString: string): pg.Pool =>
    createPool({ connectionString, application_name: 'chaos' }, createLog('error'));
  const server = open(postgres.url);
  const disk = await openDisk(server, dataDir);
  await server.query(`create database teslim tablespace ${disk.tablespace}`);
  await server.end();
  console.log(`${disk.description}\n`);

  const url = postgres.url.replace('/postgres?', '/teslim?');
  const admin = open(url);
  const [network, receiver] = await Promise.all([startNetwork(url), startReceiver(ledger.arrivals)]);
  const cluster = new Cluster(network.url, dir, ledger.exits);
  const witness = new Witness(admin);
  // It fails whenever the database is down.
  const looking = setInterval(() => witness.look().catch(() => {}), LOOK_MS);

  try {
    const [web] = await Promise.all([cluster.add('web'), cluster.add('web'), cluster.add('worker')]);
    await witness.install();
    await disk.install(admin);
    await createFleet(new Client(web.address), receiver.origin);

    const random = seededRandom(trial.seed);
    const steps = planFaults(trial.rounds, random);
    const saboteur = new Saboteur({ cluster, postgres, dataDir, disk, network, receiver, admin }, ledger);
    const lone = trial.lone.map((step) => ({ step, whom: random() }));

    announce(ledger, 'a second worker joins');
    await watchJoin(cluster, ledger, random);
    await cluster.add('worker');

    const stopLoad = startLoad(cluster, ledger, { perSecond: trial.perSecond, appOf, after: 0 }, random);
    const before = ledger.accepted.length;
    for (const [index, step] of steps.entries()) {
      // Spreads the faults over the messages, however fast the machine is.
      await until(MINUTE_MS, () => ledger.accepted.length - before >= (trial.messages * (index + 1)) / steps.length);
      announce(ledger, step.kind);
      await saboteur.strike(step);
    }
    for (const { step, whom } of lone) {
      announce(ledger, `${step.kind}, alone`);
      await saboteur.strikeAlone(step, whom);
    }
    // With the load stopped and the jobs gone, nothing but the sweeper can find what this worker leaves.
    await saboteur.strike({ kind: 'kill-worker', whom: 0, howLong: 0 });
    await stopLoad();
    await saboteur.strike({ kind: 'delete-jobs', whom: 0, howLong: 0 });
    await saboteur.finish();

    return await heal(ledger, witness);
  } finally {
    clearInterval(looking);
    await cluster.close();
    receiver.close();
    network.close();
    await admin.end();
    await postgres.close();
  }
}
