import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isPassingFault } from '@/lib/base/db/faults';
import { lockedWaitMs, untilUnlocked } from '@/lib/base/db/locked';
import { ShardCommit } from '@/lib/base/db/shard-commit';
import { onNodesOf } from '@/lib/base/db/node-faults';
import { NodeTurns } from '@/lib/base/db/node-turns';
import { lastShardMap } from '@/lib/base/db/shard-map';
import { appIdsOf, mapAfterRefusal } from '@/lib/base/db/shards';
import { addJobs, type LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { wakeJobs } from '@/lib/engine/state/wake';
import { HOUR_MS, type Instant, SECOND_MS } from '@/policy/time';
import { Budget } from './budget';
import type { Heartbeat } from './heartbeat';
import { HeldLane } from './held-lane';
import { type LaneEffect, type LaneEvent, stepLane, type TurnEnd } from './lane-state';
import { claimLanes, type Release, releaseLanes, type Result } from './ownership';
import { readLanes } from './read-lanes';
import { type LaneDependencies, RETRY_DATABASE_MS } from './send-delivery';
import { ShardRounds } from './shard-rounds';
import { snapshotOf } from './situation';
import { takeTurn } from './take-turn';
import { TurnQueue } from './turn-queue';

const RELEASES_PER_COMMIT = 500;
export const LAST_COMMIT_MS = 5 * SECOND_MS;
const LINGER_MS = 2 * SECOND_MS;
const RETRY_BROKEN_LANE_MS = 10 * SECOND_MS;
// How many applications' parked lanes one event looks at.
const PARKED_LOOKS = 16;

/** Runs `stepLane` for all the lanes of one process, and its effects. It claims and reads in rounds, so that many lanes share each query. */
export class Dispatcher {
  /** Grows with everything that happens to a lane. */
  eventCount = 0;
  readonly lanes = new Map<string, HeldLane>();
  private readonly parked = new TurnQueue();
  private readonly budget = new Budget();
  private readonly rounds: ShardRounds;
  private readonly requests = new AbortController();
  private readonly commits = new AbortController();
  private readonly dependencies: LaneDependencies;
  private readonly releases: ShardCommit<Release, Result>;
  private readonly idleWaiters: (() => void)[] = [];
  /** Lanes that are in a turn, or being released. */
  private busy = 0;
  /** The nodes that are having their rounds. */
  private readonly pumping = new Set<number>();
  private readonly nodeTurns = new NodeTurns();
  stopping = false;

  constructor(
    private readonly ctx: Context,
    private readonly heartbeat: Heartbeat,
  ) {
    // Every request and every commit that waits listens to these.
    setMaxListeners(0, this.requests.signal, this.commits.signal);
    this.rounds = new ShardRounds(ctx, this.budget, () => this.proceed());
    this.dependencies = {
      ctx,
      heartbeat,
      budget: this.budget,
      rounds: this.rounds,
      abortRequests: this.requests.signal,
      abortCommits: this.commits.signal,
      dispatch: (lane, event) => this.dispatch(lane, event),
      proceed: () => this.proceed(),
    };
    this.releases = new ShardCommit(
      ctx.db,
      (releases) => releaseLanes(ctx, heartbeat.id, releases),
      RELEASES_PER_COMMIT,
    );
  }

  wake([appId, endpointId, dueFrom = 0]: LaneKey, { live = false, marked = false } = {}): void {
    const lane = this.lanes.get(endpointId) ?? new HeldLane(appId, endpointId);
    this.lanes.set(endpointId, lane);
    lane.readFrom = Math.min(lane.readFrom, dueFrom ?? Infinity);
    if (live) this.rounds.markLive(lane);
    this.dispatch(lane, { type: marked ? 'marked' : 'wake' });
  }

  dispatch(lane: HeldLane, event: LaneEvent): void {
    this.eventCount++;
    const before = lane.state.is;
    const { state, effects } = stepLane(lane.state, event);
    if (state) lane.state = state;
    else this.lanes.delete(lane.endpointId);
    if (state?.is !== before) {
      lane.cancelTimer?.();
      lane.cancelTimer = null;
      if (before === 'queued' || before === 'parked') (before === 'queued' ? this.rounds : this.parked).delete(lane);
      this.busy +=
        Number(state?.is === 'in-turn' || state?.is === 'releasing') -
        Number(before === 'in-turn' || before === 'releasing');
    }
    for (const effect of effects) this.run(lane, effect);
    if (event.type === 'settled' || event.type === 'turn-ended') this.unpark();
    this.proceed();
  }

  /** A full process claims no lane, which leaves it to a worker that has room. */
  get hasRoom(): boolean {
    return !this.stopping && this.budget.freeRequests > 1;
  }

  /** Whether this is the only worker. */
  get alone(): boolean {
    return this.heartbeat.peers.length === 0;
  }

  get idle(): boolean {
    return this.pumping.size === 0 && this.busy === 0 && this.budget.idle && !this.rounds.holdsBack;
  }

  /** Lanes that linger are let go first. */
  async untilIdle(): Promise<void> {
    for (const lane of this.lanes.values())
      if (lane.state.is === 'lingering') this.dispatch(lane, { type: 'lingered' });
    while (!this.idle) await new Promise<void>((resolve) => this.idleWaiters.push(resolve));
  }

  /** Starts no more requests. Those still out after `graceMs` are aborted, as a fault of our own. */
  stopSending(graceMs: number): void {
    this.stopping = true;
    setTimeout(() => this.requests.abort(new Error('The worker is stopping.')), graceMs).unref();
    setTimeout(() => this.commits.abort(), graceMs + LAST_COMMIT_MS).unref();
  }

  /** While it stops: frees each lane that has nothing out, with a job for the next worker. One that is locked stays. */
  async handBack(): Promise<void> {
    const lanes = [...this.lanes.values()].filter(
      ({ state }) => state.out === 0 && state.is !== 'in-turn' && state.is !== 'releasing',
    );
    for (const lane of lanes) {
      lane.cancelTimer?.();
      for (const queue of [this.rounds, this.parked]) queue.delete(lane);
      this.lanes.delete(lane.endpointId);
    }
    // A lane on a node that is down is freed by a sweep, once this worker has gone.
    const released = await Promise.allSettled(lanes.map((lane) => this.releases.add(lane.appId, { lane, heir: null })));
    const failed = released.find((result) => result.status === 'rejected');
    if (failed) this.ctx.log.warn({ err: failed.reason }, 'Could not hand some lanes back');
    const results = released.map((result) => (result.status === 'fulfilled' ? result.value : 'refused'));
    const keys = lanes.map(({ appId, endpointId }): LaneKey => [appId, endpointId]);
    for (const key of keys.filter((_, index) => results[index] === 'locked')) this.wake(key);
    await addJobs(this.ctx.db.sql, wakeJobs(keys.filter((_, index) => results[index] !== 'locked')));
  }

  private run(lane: HeldLane, effect: LaneEffect): void {
    switch (effect.do) {
      case 'enqueue':
        return this.rounds.add(lane);
      case 'park':
        return this.parked.add(lane);
      case 'linger':
        return this.linger(lane);
      case 'set-timer':
        return this.setTimer(lane, effect.at);
      case 'release':
        return void this.release({ lane, wakeAt: effect.wakeAt });
      case 'hand-over':
        return void this.release({ lane, heir: effect.heir });
    }
  }

  private setTimer(lane: HeldLane, at: Instant): void {
    const wake = (): void => this.dispatch(lane, { type: 'wake' });
    // A timer cannot wait longer than 24 days, and an early look costs little.
    const delayMs = Math.min(at - this.ctx.clock.now(), HOUR_MS);
    if (delayMs <= 0) wake();
    else lane.cancelTimer = this.ctx.clock.after(delayMs, wake);
  }

  /** That spares its next message a claim and a release. Beside other workers, its next wake may reach another, who would have to pass it on. */
  private linger(lane: HeldLane): void {
    const end = (): void => this.dispatch(lane, { type: 'lingered' });
    if (!this.alone || !lane.wasLive) return end();
    const timer = setTimeout(end, LINGER_MS).unref();
    lane.cancelTimer = () => clearTimeout(timer);
  }

  private unpark(): void {
    if (this.parked.empty) return;
    const looked = this.parked.take(PARKED_LOOKS, () => 1);
    // Each goes to the back, since another lane of its application may want less.
    for (const lane of looked) this.parked.add(lane);
    const fitting = looked.find(({ appId, wanted: { bytes, unproven } }) => {
      const unprovenFits = !unproven || this.budget.admitsUnproven(appId, bytes, { first: true });
      return unprovenFits && this.budget.admits(appId, bytes);
    });
    if (fitting) this.dispatch(fitting, { type: 'wake' });
  }

  private proceed(): void {
    for (let node; this.hasRoom && (node = this.rounds.nextNode(this.pumping)) !== undefined;) void this.pump(node);
    if (this.idle) for (const resolve of this.idleWaiters.splice(0)) resolve();
  }

  private async pump(node: number): Promise<void> {
    this.pumping.add(node);
    // A commit returns many deliveries at once. Waiting for the last of them lets one read serve them all.
    await new Promise(setImmediate);
    const nextRound = async (endTurn: () => void): Promise<boolean> => {
      const lanes = this.hasRoom && this.rounds.takeNext(node);
      if (lanes) await this.round(lanes, endTurn);
      return Boolean(lanes);
    };
    while (await this.nodeTurns.run(node, nextRound));
    this.pumping.delete(node);
    this.proceed();
  }

  private async round(lanes: HeldLane[], endTurn: () => void): Promise<void> {
    const workerId = this.heartbeat.id;
    const toClaim = lanes.filter(({ state }) => state.is === 'queued' && state.claim);
    const unread = new Set(lanes);
    const onNode = <T>(work: () => Promise<T>): Promise<T> => onNodesOf(this.ctx.db, appIdsOf(lanes.slice(0, 1)), work);
    for (const lane of lanes) this.dispatch(lane, { type: 'turn-began' });
    try {
      const results = await onNode(() => claimLanes(this.ctx, workerId, toClaim));
      for (const [index, lane] of toClaim.entries()) {
        if (results[index] === 'done') Object.assign(lane, { workerId, lockedTries: 0 });
        else if (unread.delete(lane)) void this.turn(lane, () => this.afterFailedClaim(lane, results[index]));
      }
      const now = this.ctx.clock.now();
      const turns = [...unread].map((lane) => ({ lane, snapshot: snapshotOf(lane, now) }));
      const views = await onNode(() => readLanes(this.ctx, [...unread]));
      for (const { lane, snapshot } of turns) {
        const view = views.get(lane.endpointId);
        void this.turn(lane, async () =>
          view ? takeTurn(this.dependencies, lane, view, snapshot) : { next: 'not-ours' },
        );
      }
    } catch (err) {
      this.ctx.metrics.faults.inc({ work: 'delivery' });
      this.ctx.log.warn({ err }, 'Could not read the lanes; trying again');
      endTurn();
      await Promise.allSettled([
        mapAfterRefusal(this.ctx.db, lastShardMap(this.ctx.db), err),
        sleep(RETRY_DATABASE_MS),
      ]);
      for (const lane of unread) {
        lane.readFrom = 0;
        this.dispatch(lane, { type: 'turn-ended', end: { next: 'claim' } });
      }
    }
  }

  /** A lane whose row is locked waits a moment by itself, and joins a later round. */
  private async afterFailedClaim(lane: HeldLane, result: Result | undefined): Promise<TurnEnd> {
    if (result === 'locked') {
      await sleep(lockedWaitMs(lane.lockedTries++));
      return { next: 'claim' };
    }
    lane.recentSends = null;
    return { next: 'not-ours' };
  }

  private async turn(lane: HeldLane, take: () => Promise<TurnEnd>): Promise<void> {
    let end: TurnEnd;
    try {
      end = this.stopping ? { next: 'claim' } : await take();
    } catch (err) {
      this.ctx.metrics.faults.inc({ work: 'delivery' });
      this.ctx.log.error({ err, endpointId: lane.endpointId }, 'A lane could not take its turn');
      end = {
        next: 'rest',
        wakeAt: this.ctx.clock.now() + (isPassingFault(err) ? RETRY_DATABASE_MS : RETRY_BROKEN_LANE_MS),
      };
    }
    this.dispatch(lane, { type: 'turn-ended', end });
  }

  private async release(release: Release): Promise<void> {
    const result = await untilUnlocked(() => this.releases.add(release.lane.appId, release), this.commits.signal).catch(
      (err: unknown) => {
        this.ctx.log.warn({ err }, 'Could not release a lane');
        return sleep(RETRY_DATABASE_MS);
      },
    );
    const done = result === 'done';
    if (done) release.lane.recentSends = null;
    this.dispatch(release.lane, { type: 'released', done });
  }
}
