import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { FAIR_SHARE, JOIN_MS, shareAt } from './checks/sharing';
import type { Cluster } from './cluster';
import { BUSY_ENDPOINTS, busyAppOf } from './fleet';
import type { Ledger } from './ledger';
import { startLoad } from './load';
import { until } from './until';

// Each of the twelve then always has a request out, so no lane falls free for the newcomer to find.
const PER_SECOND = 400;
// Apart from the numbers of the messages that follow.
const FIRST_NUMBER = 1e9;

/** Keeps twelve endpoints busy on the cluster's only worker, and then adds a second. */
export async function watchJoin(cluster: Cluster, ledger: Ledger, random: () => number): Promise<void> {
  const stopLoad = startLoad(cluster, ledger, { perSecond: PER_SECOND, appOf: busyAppOf, after: FIRST_NUMBER }, random);
  await until(MINUTE_MS, () => new Set(ledger.arrivals.map(({ endpoint }) => endpoint)).size === BUSY_ENDPOINTS);
  await sleep(2 * SECOND_MS);
  const { pid } = await cluster.add('worker');
  const at = Date.now();
  await sleep(JOIN_MS);
  let watchedUntil = at;
  await until(MINUTE_MS, () => shareAt(ledger.arrivals, pid, (watchedUntil = Date.now())) >= FAIR_SHARE);
  ledger.join = { pid, at, watchedUntil };
  await stopLoad();
}
