import type { HeldLane } from './held-lane';

/** Lanes that wait. Applications take turns, and within one application its lanes do. */
export class TurnQueue {
  private readonly byApp = new Map<string, Set<HeldLane>>();

  get empty(): boolean {
    return this.byApp.size === 0;
  }

  add(lane: HeldLane): void {
    this.byApp.set(lane.appId, (this.byApp.get(lane.appId) ?? new Set<HeldLane>()).add(lane));
  }

  /** False if it was not waiting here. */
  delete(lane: HeldLane): boolean {
    const lanes = this.byApp.get(lane.appId);
    if (!lanes?.delete(lane)) return false;
    if (lanes.size === 0) this.byApp.delete(lane.appId);
    return true;
  }

  hasAny(mostOf: (appId: string) => number): boolean {
    for (const appId of this.byApp.keys()) if (mostOf(appId) > 0) return true;
    return false;
  }

  /** An application that has given its most, and has lanes left, stays for a later call. */
  take(most: number, mostOf: (appId: string) => number): HeldLane[] {
    const taken: HeldLane[] = [];
    for (let nth = 0, before = -1; taken.length < most && taken.length > before; nth++) {
      before = taken.length;
      const served: [string, Set<HeldLane>][] = [];
      for (const [appId, lanes] of this.byApp) {
        if (taken.length >= most) break;
        const [lane] = lanes;
        if (!lane || nth >= mostOf(appId)) continue;
        lanes.delete(lane);
        taken.push(lane);
        this.byApp.delete(appId);
        if (lanes.size > 0) served.push([appId, lanes]);
      }
      for (const [appId, lanes] of served) this.byApp.set(appId, lanes);
    }
    return taken;
  }
}
