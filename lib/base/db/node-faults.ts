import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { Connections } from './database';
import { isPassingFault, sqlStateOf } from './faults';
import { lastShardMap } from './shard-map';

const PROBE = 'select 1 from teslim.cap where app_id = $1';
const PROBE_EVERY_MS = 250;

/** The nodes that are being probed, each with the error of its last probe. */
type Suspects = Map<number, Error | null>;

const suspectsByPool = new WeakMap<pg.Pool, Suspects>();

async function probeUntilBack(pool: pg.Pool, suspects: Suspects, node: number, appId: string): Promise<void> {
  suspects.set(node, null);
  for (;;) {
    const error = await pool.query(PROBE, [appId]).then(
      () => null,
      (failure: Error) => failure,
    );
    // Without a code it was the coordinator that did not answer, which says nothing of the node.
    if (!sqlStateOf(error) || !isPassingFault(error)) return void suspects.delete(node);
    suspects.set(node, error);
    await sleep(PROBE_EVERY_MS, null, { ref: false });
  }
}

/**
 * Runs work that needs the nodes of these applications. Once one is known to be down, it fails at once with that node's
 * error: a node that is out of reach would hold a connection for seconds with each try, and leave the others none.
 */
export async function onNodesOf<Result>(
  db: Connections,
  appIds: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  const map = lastShardMap(db);
  if (!map.distributed) return work();
  const suspects = suspectsByPool.get(db.pool) ?? new Map<number, Error | null>();
  suspectsByPool.set(db.pool, suspects);
  const nodes = new Map(appIds.map((appId) => [map.of(appId).node, appId]));
  for (const node of nodes.keys()) {
    const error = suspects.get(node);
    if (error) throw error;
  }
  try {
    return await work();
  } catch (error) {
    for (const [node, appId] of nodes)
      if (isPassingFault(error) && !suspects.has(node)) void probeUntilBack(db.pool, suspects, node, appId);
    throw error;
  }
}
