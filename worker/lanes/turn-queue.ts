import type { Lane } from './lane';

/** Lanes that want a turn. Applications take turns, and within one application its lanes do. */
export class TurnQueue {
  private readonly byApp = new Map<string, Set<Lane>>();

  get empty(): boolean {
    return this.byApp.size === 0;
  }

  add(lane: Lane): void {
    this.byApp.set(lane.appId, (this.byApp.get(lane.appId) ?? new Set<Lane>()).add(lane));
  }

  take(most: number): Lane[] {
    const taken: Lane[] = [];
    // A map's iterator also reaches the entries that are added behind it.
    for (const [appId, lanes] of this.byApp) {
      if (taken.length >= most) break;
      const [lane] = lanes;
      if (lane && lanes.delete(lane)) taken.push(lane);
      this.byApp.delete(appId);
      if (lanes.size > 0) this.byApp.set(appId, lanes);
    }
    return taken;
  }
}
