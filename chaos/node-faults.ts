import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '@/policy/time';
import { addNode, APPLICATIONS_ON_NODE, type CitusCluster, hostOf, runOn, startCitus } from '@/test/support/citus';
import type { Cluster } from './cluster';
import { type App, APPS } from './fleet';
import type { Ledger, Publish } from './ledger';
import { startLoad } from './load';
import type { Saboteur } from './saboteur';

// Durable, and otherwise as docs/cluster.md advises.
export const SERVER = { fsync: 'on', wal_level: 'logical', max_connections: '200', 'citus.recover_2pc_interval': '5s' };

const DOWN_MS = 16 * SECOND_MS;
const SIDE_LOAD_PER_SECOND = 50;

const PLACEMENTS = `
  select shardid, nodename from pg_dist_shard join pg_dist_shard_placement using (shardid)
  where logicalrelid = 'teslim.lane'::regclass order by shardid`;

/** What only a Citus cluster can suffer. `whom` is from 0 to 1. */
export class NodeFaults {
  private sideLoads = 0;

  constructor(
    private readonly targets: { citus: CitusCluster; cluster: Cluster; dir: string },
    private readonly saboteur: Saboteur,
    private readonly ledger: Ledger,
    private readonly random: () => number,
  ) {}

  /** The ordinary publishers soon all wait with a batch for this node, so others publish meanwhile, to each side apart. */
  async crash(whom: number): Promise<void> {
    const { nodes, coordinator } = this.targets.citus;
    const node = nodes[Math.floor(whom * nodes.length)] ?? coordinator;
    const uids = (await runOn(coordinator.url, APPLICATIONS_ON_NODE, [hostOf(node.url)])).map(
      ({ uid }) => uid as string,
    );
    const [lost, left] = [APPS.filter(({ uid }) => uids.includes(uid)), APPS.filter(({ uid }) => !uids.includes(uid))];
    const fault = Object.assign(this.saboteur.begin('crash-node'), { hits: lost.length });
    await node.stop('SIGQUIT');
    const from = Date.now();
    const [own, others] = await Promise.all([this.publishDuringOutage(lost), this.publishDuringOutage(left)]);
    fault.node = { from, until: Date.now(), endpoints: lost.flatMap(({ endpoints }) => endpoints), own, others };
    await node.start();
    await this.saboteur.endOutage(fault);
  }

  moveShard(whom: number): Promise<void> {
    const { nodes, coordinator } = this.targets.citus;
    return this.saboteur.during('move-shard', async () => {
      const placements = await runOn(coordinator.url, PLACEMENTS);
      const { shardid, nodename } = placements[Math.floor(whom * placements.length)];
      const target = nodes.map(({ url }) => hostOf(url)).find((host) => host !== nodename);
      await runOn(coordinator.url, 'select citus_move_shard_placement($1, $2, 5432, $3, 5432)', [
        shardid,
        nodename,
        target,
      ]);
      return this.countShardsOn(target, shardid);
    });
  }

  addNode(): Promise<void> {
    const { citus, dir } = this.targets;
    return this.saboteur.during('add-node', async () => {
      const node = await startCitus(dir, `node-${citus.nodes.length + 1}`, SERVER);
      citus.nodes.push(node);
      await addNode(citus.coordinator.url, node.url);
      await runOn(citus.coordinator.url, `select rebalance_table_shards(rebalance_strategy => 'by_shard_count')`);
      return this.countShardsOn(hostOf(node.url));
    });
  }

  private async countShardsOn(host: string | undefined, only?: string): Promise<number> {
    const placements = await runOn(this.targets.citus.coordinator.url, PLACEMENTS);
    return placements.filter(({ nodename, shardid }) => nodename === host && shardid === (only ?? shardid)).length;
  }

  private async publishDuringOutage(apps: App[]): Promise<Publish[]> {
    const publishes: Publish[] = [];
    const load = {
      perSecond: SIDE_LOAD_PER_SECOND,
      appOf: (n: number) => apps[n % apps.length] as App,
      after: ++this.sideLoads * 1e7,
    };
    const stop = startLoad(this.targets.cluster, { ...this.ledger, publishes }, load, this.random);
    await sleep(DOWN_MS);
    await stop();
    this.ledger.publishes.push(...publishes);
    return publishes;
  }
}
