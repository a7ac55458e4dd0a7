import { join } from 'node:path';
import { Client } from '@/bench/client';
import type { PostgresPrograms } from '@/cli/embedded/find-postgres';
import { startPostgres } from '@/cli/embedded/postgres';
import { seededRandom } from '@/policy/simulator/chance';
import { MINUTE_MS } from '@/policy/time';
import { openDisk } from './disk';
import { appOf, createFleet } from './fleet';
import { watchJoin } from './join';
import type { Ledger } from './ledger';
import { startLoad } from './load';
import { type LoneStep, planFaults } from './plan';
import { Saboteur } from './saboteur';
import { announce, onStage, openAdmin } from './stage';
import { until } from './until';

export type Trial = { seed: number; messages: number; rounds: number; lone: LoneStep[]; perSecond: number };

const POSTGRES = { fsync: 'on', synchronous_commit: 'on' };

/** Load and faults, then healing. `dir` gets the server's folder and the logs. */
export async function runTrial(trial: Trial, programs: PostgresPrograms, dir: string): Promise<Ledger> {
  const postgres = await startPostgres({ programs, dir, config: POSTGRES });
  const dataDir = join(dir, 'postgres');
  const server = openAdmin(postgres.url);
  const disk = await openDisk(server, dataDir);
  await server.query(`create database teslim tablespace ${disk.tablespace}`);
  await server.end();
  console.log(`${disk.description}\n`);

  const url = postgres.url.replace('/postgres?', '/teslim?');
  return onStage(url, postgres, dir, async ({ ledger, admin, network, receiver, cluster, witness }) => {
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
  });
}
