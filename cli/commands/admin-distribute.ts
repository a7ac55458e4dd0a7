import { checkServer } from '@/lib/base/db/check-server';
import { connect, disconnect } from '@/lib/base/db/connect';
import { type Cluster, distribute as distributeTables, inspectCluster } from '@/lib/base/db/distribute';
import { PLACEMENTS } from '@/lib/base/db/placement';
import { CommandError } from '@/lib/base/errors';
import { createLog } from '@/lib/base/log';
import { readVariables } from '@/lib/base/settings';
import { upgrade } from '@/lib/upgrade/upgrade';
import { isConfirmed } from './admin';

type Options = { shards: number; dryRun?: boolean; json?: boolean };

function describePlan({ nodes, bytes }: Cluster, shards: number): string {
  const megabytes = Math.ceil(bytes / 1e6).toLocaleString('en');
  const where = shards < nodes.length ? `on only ${shards} of` : 'on';
  return [
    `This deals the applications into ${shards} ${shards === 1 ? 'shard' : 'shards'} ${where} ${nodes.join(', ')}, and moves about ${megabytes} MB there.`,
    `${PLACEMENTS.distributed.length} tables are split by application. Every node gets a copy of ${PLACEMENTS.reference.join(', ')}. The rest stay on the coordinator.`,
    'No Teslim process may run meanwhile, and calls of teslim.publish wait. No command undoes it.',
  ].join('\n');
}

/** Like `teslim migrate`, it needs the database's address alone. */
export async function distribute({ shards, dryRun, json }: Options): Promise<void> {
  const { DATABASE_URL: url, TESLIM_DIRECT_DATABASE_URL: directUrl } = readVariables(process.env);
  if (!url) throw new CommandError('invalid', "Set DATABASE_URL to the database on the cluster's coordinator.");
  const log = createLog('error');
  // With --json, the standard output is the result's alone.
  const print = json ? console.error : console.log;
  await checkServer(url, directUrl, log);
  const connections = connect({ url, directUrl }, log);
  try {
    const cluster = await inspectCluster(connections.directPool);
    print(cluster.distributed ? 'This installation is distributed already.' : describePlan(cluster, shards));
    const goesOn = !cluster.distributed && !dryRun && (json || !process.stdin.isTTY || (await isConfirmed()));
    if (goesOn) {
      await upgrade(connections, log, { vault: null });
      await distributeTables(connections.directPool, log, { shards, onTable: (name) => print(`  ${name}`) });
      print('The installation is distributed. Start Teslim as before.');
    }
    if (json)
      console.log(
        JSON.stringify({ nodes: cluster.nodes, distributed: cluster.distributed || goesOn, changed: goesOn }),
      );
  } finally {
    await disconnect(connections);
  }
}
