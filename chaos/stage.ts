import type pg from 'pg';
import { createPool } from '@/lib/base/db/connect';
import { createLog } from '@/lib/base/log';
import { MINUTE_MS } from '@/policy/time';
import { count, seconds, timeOf } from './checks/check';
import { Cluster } from './cluster';
import { termsOfEndpoints } from './fleet';
import { type Ledger, newLedger } from './ledger';
import { type Network, startNetwork } from './network';
import { type Receiver, startReceiver } from './receiver';
import { until } from './until';
import { Witness } from './witness';

const LOOK_MS = 250;
const HEALING_MS = 5 * MINUTE_MS;

type Stage = {
  ledger: Ledger;
  admin: pg.Pool;
  network: Network;
  receiver: Receiver;
  cluster: Cluster;
  witness: Witness;
};

export function openAdmin(connectionString: string): pg.Pool {
  return createPool({ connectionString, application_name: 'chaos' }, createLog('error'));
}

export function announce(ledger: Ledger, what: string): void {
  console.log(`${timeOf(Date.now())} ${count(ledger.accepted.length).padStart(9)} accepted  ${what}`);
}

/** Runs `play` against the database at `url`, waits until nothing is left to do, and completes the ledger. It closes the `servers`. */
export async function onStage(
  url: string,
  servers: { close(): Promise<void> },
  dir: string,
  play: (stage: Stage) => Promise<void>,
): Promise<Ledger> {
  const ledger = newLedger(termsOfEndpoints());
  const admin = openAdmin(url);
  const [network, receiver] = await Promise.all([startNetwork(url), startReceiver(ledger.arrivals)]);
  const cluster = new Cluster(network.url, dir, ledger.exits);
  const witness = new Witness(admin);
  // It fails whenever a server is down.
  const looking = setInterval(() => witness.look().catch(() => {}), LOOK_MS);

  try {
    await play({ ledger, admin, network, receiver, cluster, witness });
    const healedAt = Date.now();
    await until(HEALING_MS, async () => Object.values(await witness.countUnfinished()).every((rows) => rows === 0));
    console.log(`${timeOf(Date.now())} healing took ${seconds(Date.now() - healedAt)}`);
    // A copy, since closing the cluster adds exits.
    return structuredClone({ ...ledger, ...(await witness.testify()) });
  } finally {
    clearInterval(looking);
    await cluster.close();
    receiver.close();
    network.close();
    await admin.end();
    await servers.close();
  }
}
