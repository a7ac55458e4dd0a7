import { SECOND_MS } from '@/policy/time';

export const BEAT_MS = 500;

/**
 * A worker starts requests only this long after a beat that the database took. So once its session is gone and this
 * much time has passed, it is dead or silent, and a cut connection has had a few beats in which to come back.
 */
export const TRUSTED_MS = 2 * SECOND_MS;

/** A worker that still has its session may only be slow. Taking its lanes repeats what it has out, so that waits. */
export const FROZEN_MS = 10 * SECOND_MS;

/** Another worker's row. `lanes` is how many it has, or null while it is full or stopping. */
export type Peer = { id: string; beats: number; lanes: number | null };

/** With when its count of beats was first seen, by the observer's own steady clock: no two clocks are ever compared. */
export type WatchedPeer = Peer & { since: number };

export function watchPeers(before: WatchedPeer[], rows: Peer[], now: number): WatchedPeer[] {
  return rows.map((row) => ({
    ...row,
    since: before.find(({ id, beats }) => id === row.id && beats === row.beats)?.since ?? now,
  }));
}

/** Those to give up for dead: the `frozen` ones in any case, and the others if their session is gone. */
export function silentPeers(peers: WatchedPeer[], now: number): (Peer & { frozen: boolean })[] {
  return peers
    .filter(({ since }) => now - since >= TRUSTED_MS)
    .map((peer) => ({ ...peer, frozen: now - peer.since >= FROZEN_MS }));
}

/** The peers that would take more lanes, the one with fewest first. */
export function willingPeers(peers: WatchedPeer[], now: number): { id: string; lanes: number }[] {
  return peers
    .flatMap(({ id, lanes, since }) => (lanes === null || now - since >= TRUSTED_MS ? [] : { id, lanes }))
    .sort((a, b) => a.lanes - b.lanes);
}

/** How many of its `own` lanes a worker gives to the peer that has fewest. Null while it is within its share. */
export function surplusOf(own: number, peers: WatchedPeer[], now: number): { heir: string; count: number } | null {
  const willing = willingPeers(peers, now);
  const [least] = willing;
  if (!least) return null;
  const share = willing.reduce((sum, { lanes }) => sum + lanes, own) / (willing.length + 1);
  const count = Math.min(Math.ceil(own - share), Math.ceil(share - least.lanes), Math.floor((own - least.lanes) / 2));
  // Lanes come and go by the moment, so a small difference is noise.
  return count > 0 && own - least.lanes > own / 4 ? { heir: least.id, count } : null;
}
