import type { LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import type { Dispatcher } from './dispatcher';
import { tellWorkers } from './ownership';
import { surplusOf, type WatchedPeer, willingPeers } from './peers';

// A handover is a row's update and a notice each, which one beat should not spend long on.
const MOST_AT_ONCE = 2000;

// A surplus must outlast a burst, and after a handover the heir's own count takes a beat or two to show it.
const BEATS_TO_ACT = 3;

/** Returns what to call at each beat. A worker that stays above its share leaves lanes to the one that has fewest. */
export function rebalancer(dispatcher: Dispatcher): (peers: WatchedPeer[]) => void {
  let beatsAbove = 0;
  return (peers) => {
    const surplus = dispatcher.stopping ? null : surplusOf(dispatcher.lanes.size, peers, performance.now());
    const lanes = surplus ? [...dispatcher.lanes.values()] : [];
    // Those that are leaving already will soon be the heir's, however long their last requests take.
    const count = Math.min((surplus?.count ?? 0) - lanes.filter(({ state }) => state.heir).length, MOST_AT_ONCE);
    beatsAbove = count > 0 ? beatsAbove + 1 : 0;
    if (!surplus || beatsAbove < BEATS_TO_ACT) return;
    beatsAbove = 0;
    const staying = lanes.filter(({ state }) => !state.heir);
    // Evenly spaced, since lanes that came together tend to be alike.
    for (let index = 0; index < count; index++) {
      const lane = staying[Math.floor((index * staying.length) / count)];
      if (lane) dispatcher.dispatch(lane, { type: 'leave', heir: surplus.heir });
    }
  };
}

/** The queue gives a job to any worker. A full one claims no lane, so it wakes them at a peer that has room too. */
export async function passOnIfFull(
  ctx: Context,
  dispatcher: Dispatcher,
  peers: WatchedPeer[],
  keys: LaneKey[],
): Promise<void> {
  const [peer] = dispatcher.hasRoom ? [] : willingPeers(peers, performance.now());
  if (!peer) return;
  await tellWorkers(
    ctx,
    keys.map(([appId, endpointId, dueFrom = 0]) => [peer.id, appId, endpointId, dueFrom]),
  );
}
