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

  delete(lane: HeldLane): void {
    const lanes = this.byApp.get(lane.appId);
    if (lanes?.delete(lane) && lanes.size === 0) this.byApp.delete(lane.appId);
  }

  /** The first lane of each of the next applications, which then go to the back. */
  next(most: number): HeldLane[] {
    const heads: HeldLane[] = [];
    for (const [lane] of this.byApp.values()) {
      if (heads.length >= most) break;
      if (lane) heads.push(lane);
    }
    for (const { appId } of heads) {
      const lanes = this.byApp.get(appId);
      if (lanes && this.byApp.delete(appId)) this.byApp.set(appId, lanes);
    }
    return heads;
  }

  take(most: number): HeldLane[] {
    const taken: HeldLane[] = [];
    while (taken.length < most && !this.empty) {
      for (const lane of this.next(most - taken.length)) {
        this.delete(lane);
        taken.push(lane);
      }
    }
    return taken;
  }
}
