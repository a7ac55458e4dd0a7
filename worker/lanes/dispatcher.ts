import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { isPassingFault } from '@/lib/db/faults';
import { GroupCommit } from '@/lib/db/group-commit';
import { addJobs, type LaneKey } from '@/lib/jobs/add-jobs';
import { wakeJobs } from '@/lib/lanes/wake';
import { DEFAULT_CONCURRENCY } from '@/policy/pace';
import { type Instant, SECOND_MS } from '@/policy/time';
import { Budget } from './budget';
import { Courier, RETRY_DATABASE_MS } from './courier';
import { Lane } from './lane';
import { LEASE_MS, type Release, releaseLeases, renewLeases, takeLeases } from './leases';
import { omitted, readLanes } from './read-lanes';
import type { Snapshot } from './situation';
import { type Crew, takeTurn, type Wish } from './take-turn';
import { TurnQueue } from './turn-queue';

const RELEASES_PER_COMMIT = 500;
const LAST_COMMIT_MS = 5 * SECOND_MS;
const RETRY_BROKEN_LANE_MS = 10 * SECOND_MS;
const NOTHING_LEFT: Wish = { for: 'time', wakeAt: null, sentAll: true };

function snapshotOf(lane: Lane, now: Instant): Snapshot {
  for (const [id, until] of lane.setAside) if (until <= now) lane.setAside.delete(id);
  const recoveries = [...lane.inFlight.values()].filter((track) => track === 'recovery').length;
  return { inFlight: { all: lane.inFlight.size, recoveries }, probing: lane.probing, omit: omitted(lane) };
}

/** Runs all the lanes of one process. It leases and reads them in rounds, so that many share each query. */
export class Dispatcher {
  /** Grows whenever a lane wants a turn. */
  wakeCount = 0;
  private readonly lanes = new Map<string, Lane>();
  private readonly queue = new TurnQueue();
  /** Lanes that wait for room in the doubtful endpoints' share. */
  private readonly parked = new TurnQueue();
  private readonly crew: Crew;
  private readonly releases: GroupCommit<Release, boolean>;
  private readonly idleWaiters: (() => void)[] = [];
  private turnsUnderWay = 0;
  private pumping = false;
  private stopping = false;

  constructor(
    private readonly ctx: Context,
    private readonly token: string,
  ) {
    const budget = new Budget();
    this.crew = { ctx, budget, courier: new Courier(ctx, token, budget, (lane) => this.giveTurn(lane)) };
    this.releases = new GroupCommit((releases) => releaseLeases(ctx, token, releases), RELEASES_PER_COMMIT);
  }

  wake([appId, endpointId]: LaneKey): void {
    const lane = this.lanes.get(endpointId) ?? new Lane(appId, endpointId);
    this.lanes.set(endpointId, lane);
    this.want(lane);
  }

  /** Word that a process has found this lane taken. */
  heed(endpointId: string): void {
    const lane = this.lanes.get(endpointId);
    if (!lane?.leased) return;
    lane.marked = true;
    this.want(lane);
  }

  async renew(): Promise<void> {
    const soon = performance.now() + (LEASE_MS * 2) / 3;
    const ageing = [...this.lanes.values()].filter(({ leasedUntil }) => leasedUntil > 0 && leasedUntil < soon);
    if (ageing.length === 0) return;
    for (const { endpointId } of await renewLeases(this.ctx, this.token, ageing)) this.heed(endpointId);
    for (const lane of ageing) if (!lane.leased && this.lanes.get(lane.endpointId) === lane) this.want(lane);
  }

  get hasRoom(): boolean {
    return !this.stopping && !this.crew.budget.full;
  }

  get idle(): boolean {
    return !this.pumping && this.turnsUnderWay === 0 && this.crew.budget.all.requests === 0;
  }

  async untilIdle(): Promise<void> {
    while (!this.idle) await new Promise<void>((resolve) => this.idleWaiters.push(resolve));
  }

  /** Starts no more requests. Those still out after `graceMs` are aborted, as a fault of our own. */
  stopSending(graceMs: number): void {
    this.stopping = true;
    const { requests, commits } = this.crew.courier;
    setTimeout(() => requests.abort(new Error('The worker is stopping.')), graceMs).unref();
    setTimeout(() => commits.abort(), graceMs + LAST_COMMIT_MS).unref();
  }

  /** Once it is idle for good: releases every lane, with a job for the next worker. */
  async handBack(): Promise<void> {
    const lanes = [...this.lanes.values()];
    if (lanes.length === 0) return;
    for (const lane of lanes) lane.cancelTimer?.();
    await releaseLeases(
      this.ctx,
      this.token,
      lanes.map((lane) => ({ lane, wakeAt: null })),
      { evenIfMarked: true },
    );
    await addJobs(this.ctx.db.sql, wakeJobs(lanes.map(({ appId, endpointId }) => [appId, endpointId])));
  }

  /** For a lane that must look at its endpoint again. */
  private want(lane: Lane): void {
    lane.drained = false;
    this.giveTurn(lane);
  }

  private giveTurn(lane: Lane): void {
    this.wakeCount++;
    if (lane.inTurn) lane.another = true;
    else this.enqueue(lane);
    this.proceed();
  }

  /** A drained lane needs no read, so it lets go of its lease without waiting behind those that do. */
  private enqueue(lane: Lane): void {
    if (!lane.drained || !lane.leased) return this.queue.add(lane);
    this.beginTurn(lane);
    void this.turn(lane, () => Promise.resolve(NOTHING_LEFT));
  }

  private beginTurn(lane: Lane): void {
    this.turnsUnderWay++;
    lane.cancelTimer?.();
    Object.assign(lane, { inTurn: true, another: false });
  }

  private proceed(): void {
    if (!this.parked.empty && this.crew.budget.allowsDoubtful({ first: true })) {
      for (const lane of this.parked.take(1))
        if (!lane.inTurn && this.lanes.get(lane.endpointId) === lane) this.queue.add(lane);
    }
    if (!this.pumping && this.hasRound()) void this.pump();
    else if (this.idle) for (const resolve of this.idleWaiters.splice(0)) resolve();
  }

  /** A full process takes no lease, which leaves the lane to a worker that has room. */
  private hasRound(): boolean {
    return this.hasRoom && !this.queue.empty;
  }

  private async pump(): Promise<void> {
    this.pumping = true;
    // A commit returns many deliveries at once. Waiting for the last of them lets one read serve them all.
    await new Promise(setImmediate);
    while (this.hasRound()) await this.round(this.queue.take(this.crew.budget.freeRequests / DEFAULT_CONCURRENCY));
    this.pumping = false;
    this.proceed();
  }

  private async round(lanes: Lane[]): Promise<void> {
    for (const lane of lanes) this.beginTurn(lane);
    try {
      await takeLeases(
        this.ctx,
        this.token,
        lanes.filter((lane) => lane.marked || !lane.leased),
      );
      const now = this.ctx.clock.now();
      const held = lanes.filter((lane) => lane.leased);
      for (const lane of held) Object.assign(lane, { outdated: false, drained: true });
      const snapshots = new Map(held.map((lane) => [lane, snapshotOf(lane, now)]));
      const views = await readLanes(this.ctx, held);
      for (const lane of lanes) {
        const [view, snapshot] = [views.get(lane.endpointId), snapshots.get(lane)];
        if (view && snapshot) void this.turn(lane, () => takeTurn(this.crew, lane, view, snapshot));
        // Another worker holds it, or it has been deleted.
        else this.endTurn(Object.assign(lane, { leasedUntil: 0, recentSends: null, drained: false }));
      }
    } catch (err) {
      this.ctx.log.warn({ err }, 'Could not read the lanes; trying again');
      await sleep(RETRY_DATABASE_MS);
      for (const lane of lanes) this.endTurn(Object.assign(lane, { another: true, drained: false }));
    }
  }

  private async turn(lane: Lane, take: () => Promise<Wish>): Promise<void> {
    try {
      const wish = this.stopping ? ({ for: 'turn' } as const) : await take();
      lane.drained &&= wish.for === 'time' && wish.sentAll;
      if (wish.for === 'turn') lane.another = true;
      else if (wish.for === 'doubtful-share') this.parked.add(lane);
      else if (lane.inFlight.size > 0 || lane.setAside.size > 0) this.wakeLater(lane, wish.wakeAt);
      else if (!lane.another) await this.release(lane, wish.wakeAt);
    } catch (err) {
      this.ctx.log.error({ err, endpointId: lane.endpointId }, 'A lane could not take its turn');
      this.wakeLater(lane, this.ctx.clock.now() + (isPassingFault(err) ? RETRY_DATABASE_MS : RETRY_BROKEN_LANE_MS));
      Object.assign(lane, { marked: true, drained: false });
      if (!lane.leased) lane.another = true;
    } finally {
      this.endTurn(lane);
    }
  }

  private wakeLater(lane: Lane, wakeAt: Instant | null): void {
    // A timer cannot wait longer than 24 days, and an early look costs little.
    const delayMs = Math.min((wakeAt ?? 0) - this.ctx.clock.now(), 3600 * SECOND_MS);
    if (wakeAt !== null && delayMs <= 0) lane.another = true;
    else if (wakeAt !== null) lane.cancelTimer = this.ctx.clock.after(delayMs, () => this.want(lane));
  }

  private async release(lane: Lane, wakeAt: Instant | null): Promise<void> {
    lane.leasedUntil = 0;
    if (await this.releases.add({ lane, wakeAt })) lane.recentSends = null;
    else lane.another = true;
  }

  private endTurn(lane: Lane): void {
    lane.inTurn = false;
    this.turnsUnderWay--;
    if (lane.another) this.enqueue(lane);
    else if (lane.leasedUntil === 0 && lane.inFlight.size === 0) {
      lane.cancelTimer?.();
      this.lanes.delete(lane.endpointId);
    }
    this.proceed();
  }
}
