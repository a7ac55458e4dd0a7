import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt, Entry } from '@/lib/attempts/entry';
import { makeAttempt, type Target } from '@/lib/attempts/make-attempt';
import { record } from '@/lib/attempts/record';
import type { Context } from '@/lib/context';
import { isPassingFault } from '@/lib/db/faults';
import { attemptHook } from '@/lib/hooks/attempt-hook';
import { type Health, isActive } from '@/policy/health';
import { verdictOf } from '@/policy/retry';
import type { Policy } from '@/policy/schema';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import type { Budget } from './budget';
import type { Lane } from './lane';
import type { Waiting } from './read-lanes';
import { readPayload } from './read-payload';
import { Turnstile } from './turnstile';

export const RETRY_DATABASE_MS = 250;

// A request that never left costs the receiver nothing to repeat. One that could not be recorded does.
const UNSENT_PAUSE_MS = SECOND_MS;
const UNRECORDED_PAUSE_MS = MINUTE_MS;

// Started all at once, a round's requests each need a socket. In slices they reuse a few, which drains a fifth faster.
const STARTS_PER_TURN = 32;

export type Errand = { policy: Policy; target: Target; doubtful: boolean; probe: boolean };

/** Carries deliveries from their lane to the receiver, and their outcomes to the recorder. */
export class Courier {
  /** Aborts the requests that are out, as a fault of our own. */
  readonly requests = new AbortController();
  /** Stops waiting for a database that is down. */
  readonly commits = new AbortController();
  private readonly turnstile = new Turnstile(STARTS_PER_TURN);

  constructor(
    private readonly ctx: Context,
    private readonly leaseToken: string,
    private readonly budget: Budget,
    private readonly onReturn: (lane: Lane) => void,
  ) {}

  /** Commits an entry. While the database is away it tries again, so that nothing has to be sent again. */
  async commit(lane: Lane, happened: Pick<Entry, 'attempted' | 'unsent' | 'step'>): Promise<Health | null> {
    const entry = { endpointId: lane.endpointId, leaseToken: this.leaseToken, ...happened };
    for (;;) {
      try {
        const health = await record(this.ctx, entry);
        if (!health) lane.leasedUntil = 0;
        return health;
      } catch (error) {
        if (!isPassingFault(error) || this.commits.signal.aborted) throw error;
        await sleep(RETRY_DATABASE_MS);
      }
    }
  }

  setAside(lane: Lane, delivery: Waiting, err: unknown, pauseMs = UNRECORDED_PAUSE_MS): void {
    lane.setAside.set(delivery.id, this.ctx.clock.now() + pauseMs);
    if (this.requests.signal.aborted) return;
    this.ctx.log.error(
      { err, deliveryId: delivery.id },
      'Set a delivery aside after a fault that was not its receiver’s',
    );
  }

  async carry(lane: Lane, delivery: Waiting, errand: Errand): Promise<void> {
    lane.inFlight.set(delivery.id, delivery.track);
    this.budget.all.add(1, delivery.bytes);
    if (errand.probe) lane.probing = true;
    let attempt: Attempt | undefined;
    try {
      attempt = await this.send(lane, delivery, errand);
      attempt.probe = errand.probe;
      lane.returned++;
      const health = await this.commit(lane, { attempted: { delivery, attempt } });
      const flowing =
        health && isActive(health) && health.breaker.state === 'closed' && health.heldUntil <= attempt.endedAt;
      if (!flowing || errand.probe) lane.outdated = true;
      lane.drained &&= !lane.outdated && verdictOf(errand.policy, attempt.exchange.outcome) === 'success';
    } catch (error) {
      lane.drained = false;
      this.setAside(lane, delivery, error, attempt ? UNRECORDED_PAUSE_MS : UNSENT_PAUSE_MS);
    }
    if (errand.probe) lane.probing = false;
    this.budget.all.add(-1, delivery.bytes);
    lane.inFlight.delete(delivery.id);
    this.onReturn(lane);
  }

  private async send(lane: Lane, delivery: Waiting, { policy, target, doubtful }: Errand): Promise<Attempt> {
    const { ctx } = this;
    const { signal } = this.requests;
    if (doubtful) this.budget.doubtful.add(1, delivery.bytes);
    try {
      const payload = delivery.payload ?? (await readPayload(ctx, { ...delivery, appId: lane.appId }));
      if (payload === null) throw new Error('Its content was erased just before it was sent.');
      const hookName = { appId: lane.appId, name: delivery.eventType };
      const hook =
        delivery.kind === 'hook' && (await ctx.db.prisma.hook.findUnique({ where: { appId_name: hookName } }));
      await this.turnstile.pass();
      if (!lane.leased) throw new Error('The lease ran out just before it was sent.');
      if (hook) return (await attemptHook(ctx, { hook, policy, target }, delivery, payload, signal)).attempt;
      const content = { payload, publishedAt: delivery.publishedAt };
      return await makeAttempt(ctx, target, delivery, content, { timeoutMs: policy.timeoutMs, signal });
    } finally {
      if (doubtful) this.budget.doubtful.add(-1, delivery.bytes);
    }
  }
}
