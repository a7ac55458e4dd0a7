import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@/bench/client';
import { seededRandom } from '@/policy/simulator/chance';
import { MINUTE_MS } from '@/policy/time';
import { startCluster } from '@/test/support/citus';
import { appOf, createFleet } from './fleet';
import type { Ledger } from './ledger';
import { startLoad } from './load';
import { NodeFaults, SERVER } from './node-faults';
import { Saboteur } from './saboteur';
import { announce, onStage } from './stage';
import type { Trial } from './trial';
import { until } from './until';

/** In this order. `crash-postgres` strikes the coordinator. */
export const CITUS_FAULTS = [
  'crash-node',
  'move-shard',
  'kill-worker',
  'add-node',
  'term-worker',
  'crash-postgres',
  'crash-node',
] as const;

const SHARDS = 6;

/** Load and faults on a coordinator and two nodes, then healing. `dir` gets the servers' folders and the logs. */
export async function runCitusTrial(trial: Omit<Trial, 'rounds' | 'lone'>, dir: string): Promise<Ledger> {
  const citus = await startCluster(dir, 2, SERVER);
  const { url } = citus.coordinator;
  return onStage(url, citus, dir, async ({ ledger, admin, network, receiver, cluster, witness }) => {
    const distribute = ['dist/teslim.js', 'admin', 'distribute', '--shards', String(SHARDS)];
    await promisify(execFile)(process.execPath, distribute, { env: { ...process.env, DATABASE_URL: url } });
    await witness.install();
    const [web] = await Promise.all([
      cluster.add('web'),
      cluster.add('web'),
      cluster.add('worker'),
      cluster.add('worker'),
    ]);
    await createFleet(new Client(web.address), receiver.origin);

    const random = seededRandom(trial.seed);
    const dataDir = join(dir, 'coordinator/postgres');
    const saboteur = new Saboteur({ cluster, postgres: citus.coordinator, dataDir, network, receiver, admin }, ledger);
    const nodes = new NodeFaults({ citus, cluster, dir }, saboteur, ledger, random);
    const steps = CITUS_FAULTS.map((kind) => ({ kind, whom: random(), howLong: random() }));
    const stopLoad = startLoad(cluster, ledger, { perSecond: trial.perSecond, appOf, after: 0 }, random);
    for (const { kind, whom, howLong } of steps) {
      const wanted = ledger.accepted.length + trial.messages / steps.length;
      await until(MINUTE_MS, () => ledger.accepted.length >= wanted);
      await saboteur.finish();
      announce(ledger, kind);
      if (kind === 'crash-node') await nodes.crash(whom);
      else if (kind === 'move-shard') await nodes.moveShard(whom);
      else if (kind === 'add-node') await nodes.addNode();
      else await saboteur.strike({ kind, whom, howLong });
    }
    await stopLoad();
  });
}
