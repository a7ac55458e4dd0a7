import { setTimeout as sleep } from 'node:timers/promises';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { GroupCommit } from './group-commit';
import { shardMap } from './shard-map';

// A backend keeps the lock on its transaction's id until the nodes have committed, but gives up the id before.
const HALF_COMMITTED = `
  select transactionid::text as id from pg_locks join pg_stat_get_activity(null) using (pid)
  where locktype = 'transactionid' and mode = 'ExclusiveLock' and backend_xid is null`;

const MOST_WAIT_MS = 250;

const waitersOf = perContext((ctx) => {
  const look = async (): Promise<string[]> => (await ctx.db.sql<{ id: string }>(HALF_COMMITTED)).map(({ id }) => id);
  // Those that wait for a silent node are waited for once.
  let overdue: string[] = [];
  return new GroupCommit<null, null>(async (waiters) => {
    const giveUpAt = performance.now() + MOST_WAIT_MS;
    let open = await look();
    while (open.some((id) => !overdue.includes(id)) && performance.now() < giveUpAt) {
      await sleep(1);
      const still = await look();
      open = open.filter((id) => still.includes(id));
    }
    overdue = open;
    return waiters;
  }, Infinity);
});

/**
 * A commit in two phases shows on a cluster's coordinator a moment before it does on the nodes. Call this between
 * reading a row there, such as a job, and looking on a node for what was committed with it.
 */
export async function untilNodesCommit(ctx: Context): Promise<void> {
  if ((await shardMap(ctx.db)).distributed) await waitersOf(ctx).add(null);
}
