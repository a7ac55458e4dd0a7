import { probeEnd } from '../breaker';
import { type CapLedger, place } from '../cap';
import { healthAfterSample, withoutLimit } from '../concurrency';
import type { DeliveryStatus, PendingDelivery } from '../delivery';
import { type Health, type HealthStep, initialHealth, nextProbeAt, probeIsDue } from '../health';
import { healthAfterAttempt, healthAfterDeaths } from '../health-after';
import { startProbe } from '../health-commands';
import { healthAt, healthChangesAt } from '../health-over-time';
import type { Outcome } from '../outcome';
import type { Pace } from '../pace';
import { afterAttempt } from '../retry';
import type { Policy } from '../schema';
import { earliest, type Instant } from '../time';
import { nextWakeAt, planTurn, type Situation, type Unsent } from '../turn';
import { Backlog, type Numbered } from './backlog';
import { Heap } from './heap';
import type { Traffic } from './traffic';

export type Answer = { outcome: Outcome; endsAt: Instant };
export type Receiver = (id: number, delivery: PendingDelivery, now: Instant) => Answer;

/** What a real worker's timing settled, which no rule does. Each function is told how many attempts a delivery has had. */
export type Timing = {
  /** When the worker got to a delivery that the rules make due at `dueAt`. */
  turnAt(id: number, attemptCount: number, dueAt: Instant): Instant;
  /** What the worker did with a delivery before it could know of a change of health at `changedAt`, if anything. */
  unaware(id: number, attemptCount: number, changedAt: Instant, now: Instant): 'send' | 'skip' | null;
};

/** Something from outside the run that bears on health, such as Activate. */
export type Intervention = { at: Instant; step: (health: Health) => HealthStep };

/** What happens around the endpoint. A receiver and `random` have state, so a setting serves one run. */
export type Setting = {
  traffic: Traffic;
  receiver: Receiver;
  random: () => number;
  /** Null runs on until every delivery has ended. */
  until: Instant | null;
  /** The ceiling on requests in flight. By default, any number. */
  concurrency?: number;
  /** The application's policy, whose cap holds, where that is another. */
  appPolicy?: Policy;
  timing?: Timing;
  /** Oldest first. */
  interventions?: Intervention[];
};

export type RunEvent = { at: Instant } & (
  | { kind: 'placed'; id: number; dueAt: Instant }
  | { kind: 'attempt'; id: number; succeeded: boolean; probe: boolean }
  | { kind: 'ended'; id: number; status: Exclude<DeliveryStatus, 'pending'> }
  | { kind: 'transition'; to: 'open' | 'closed' | 'disabled' }
);

type Flight = Answer & { startedAt: Instant; probe: boolean; outAtStart: number };

// A simulated endpoint is never paused, and a pause is all that retention bears on.
const RETENTION_MS = Infinity;

/** One endpoint in virtual time. It keeps the queues and the clock; what goes when is `planTurn`'s and `nextWakeAt`'s to say. */
export class Run {
  private readonly backlog: Backlog;
  private readonly flights = new Map<number, Flight>();
  private readonly landings: Heap;
  private readonly pace: Pace;
  private health = initialHealth;
  private ledger: CapLedger = {};
  private now: Instant = 0;
  private wakeAt: Instant | null = null;
  /** When what may be sent last changed. */
  private changedAt: Instant = -Infinity;
  private intervened = 0;

  constructor(
    private readonly policy: Policy,
    private readonly setting: Setting,
    private readonly report: (event: RunEvent) => void,
  ) {
    this.backlog = new Backlog(setting.traffic);
    this.pace = {
      maxConcurrency: setting.concurrency ?? Infinity,
      throttleRate: null,
      ordered: setting.traffic.keys !== undefined,
    };
    const endsAt = (id: number): Instant => this.flights.get(id)?.endsAt ?? 0;
    this.landings = new Heap(setting.traffic.types.length, (a, b) => (endsAt(a) - endsAt(b) || a - b) < 0);
  }

  /** Plays the next instant at which anything happens. False once the run is over. */
  step(): boolean {
    const at = this.nextInstant();
    if (at === null || at > (this.setting.until ?? Infinity)) return false;
    this.now = at;
    this.landFlights();
    this.intervene();
    this.publish();
    this.passTime();
    while (this.takeTurn());
    return true;
  }

  private nextInstant(): Instant | null {
    const { backlog, policy, health } = this;
    const publishAt = backlog.nextPublishAt();
    if (publishAt === undefined && backlog.size === 0 && this.setting.until === null) return null;
    const landsAt = this.flights.get(this.landings.first() ?? -1)?.endsAt;
    const intervenesAt = this.setting.interventions?.[this.intervened]?.at;
    return earliest(
      publishAt,
      landsAt,
      intervenesAt,
      healthChangesAt(policy, health, RETENTION_MS),
      this.wakeAt,
      // A recorded worker may have got to a delivery that the rules would not have woken for.
      this.setting.timing && this.nextDueAt(),
    );
  }

  private nextDueAt(): Instant | null {
    const id = this.backlog.firstScheduled();
    const dueAt = id === undefined ? this.now : this.backlog.dueTime(id);
    return dueAt > this.now ? dueAt : null;
  }

  private unaware(id: number): 'send' | 'skip' | null {
    const { timing } = this.setting;
    if (!timing) return null;
    const changedAt = Math.max(this.changedAt, probeIsDue(this.health, this.now) ? (nextProbeAt(this.health) ?? 0) : 0);
    return timing.unaware(id, this.backlog.get(id).attemptCount, changedAt, this.now);
  }

  private schedule(id: number, next: Pick<PendingDelivery, 'dueAt' | 'track' | 'attemptCount'>): void {
    const dueAt = this.setting.timing?.turnAt(id, next.attemptCount, next.dueAt);
    this.backlog.schedule(id, dueAt === undefined ? next : { ...next, dueAt: Math.max(dueAt, this.now) });
  }

  private intervene(): void {
    const { interventions } = this.setting;
    for (let next; (next = interventions?.[this.intervened]) && next.at <= this.now; this.intervened++) {
      this.apply(next.step(this.health));
    }
  }

  private publish(): void {
    const { backlog, policy, now } = this;
    while (backlog.nextPublishAt() === now) {
      const id = backlog.add();
      const delivery = backlog.get(id);
      const health = this.unaware(id) === 'send' ? initialHealth : this.health;
      const { ledger, placing } = place(
        this.setting.appPolicy ?? policy,
        this.ledger,
        { policy, health },
        delivery,
        now,
      );
      this.ledger = ledger;
      if (placing.status === 'pending') {
        this.schedule(id, { ...delivery, dueAt: placing.dueAt });
        this.report({ kind: 'placed', at: now, id, dueAt: placing.dueAt });
      } else {
        this.end(id, placing.status);
      }
    }
  }

  private passTime(): void {
    let before;
    do {
      before = this.health;
      this.apply(healthAt(this.policy, before, this.now, RETENTION_MS));
    } while (this.health !== before);
  }

  /** What the worker would read of its lane. */
  private situation(): Situation<Numbered> {
    const { backlog, policy, health, pace } = this;
    const { breaker } = health;
    const probing = breaker.state === 'open' && probeIsDue(health, this.now);
    if (probing) while (this.parkNext());
    return {
      policy,
      // A record already says when there was room for each request.
      health: this.setting.timing ? withoutLimit(health) : health,
      pace,
      recentSends: [],
      inFlight: { all: this.flights.size, recoveries: 0, keys: [] },
      pending: backlog.heads({ oldest: breaker.state !== 'closed' }),
      probe: probing ? backlog.firstParked(probeEnd(breaker)) : null,
    };
  }

  /** Does only the first thing that the turn plans, since an answer that takes no time may change the rest. False if there is none. */
  private takeTurn(): boolean {
    const situation = this.situation();
    const turn = planTurn(situation, this.now);
    const unsent = turn.unsent.find(({ delivery }) => this.unaware(delivery.id) !== 'send');
    const [next] = turn.send;
    if (unsent) {
      this.clear(unsent.delivery, unsent.decision);
    } else if (!turn.probing && this.followRecord(situation.pending)) {
      return true;
    } else if (next) {
      if (turn.probing) this.apply(startProbe(this.health, this.now));
      this.send(next.id, turn.probing);
    } else {
      this.wakeAt = nextWakeAt(situation, this.now);
      return false;
    }
    return true;
  }

  /** Does one thing that the recorded worker did unaware of a change of health, or brings the next due delivery into view. */
  private followRecord(heads: Numbered[]): boolean {
    if (!this.setting.timing) return false;
    for (const { id, dueAt } of heads) {
      const move = dueAt <= this.now && this.unaware(id);
      if (move === 'send') this.send(id, false);
      if (move === 'skip') this.end(id, 'skipped');
      if (move) return true;
    }
    return this.health.breaker.state !== 'closed' && this.parkNext();
  }

  private parkNext(): boolean {
    const id = this.backlog.firstScheduled();
    if (id === undefined || this.backlog.dueTime(id) > this.now) return false;
    if (this.unaware(id) === 'skip') this.end(id, 'skipped');
    else this.backlog.park(id);
    return true;
  }

  private clear(delivery: Numbered, decision: Unsent): void {
    const { id } = delivery;
    if (decision.do === 'hold') {
      this.backlog.take(id);
      this.backlog.schedule(id, { ...delivery, track: 'held' });
    } else if (decision.do === 'skip') {
      this.end(id, 'skipped');
    } else {
      this.end(id, 'dead');
      this.apply(healthAfterDeaths(this.policy, this.health, 1, this.now));
    }
  }

  private send(id: number, probe: boolean): void {
    this.backlog.take(id);
    const { outcome, endsAt } = this.setting.receiver(id, this.backlog.get(id), this.now);
    const flight = { outcome, endsAt, probe, startedAt: this.now, outAtStart: this.flights.size + 1 };
    if (endsAt <= this.now) return this.record(id, flight);
    this.flights.set(id, flight);
    this.landings.add(id);
  }

  private landFlights(): void {
    for (let id = this.landings.first(); id !== undefined; id = this.landings.first()) {
      const flight = this.flights.get(id);
      if (!flight || flight.endsAt > this.now) return;
      this.landings.remove(id);
      this.flights.delete(id);
      this.record(id, flight);
    }
  }

  private record(id: number, { outcome, probe, startedAt, outAtStart }: Flight): void {
    const { backlog, policy, health, now } = this;
    const delivery = backlog.get(id);
    const next = afterAttempt(policy, health, delivery, outcome, { now, random: this.setting.random });
    this.report({ kind: 'attempt', at: startedAt, id, succeeded: next.status === 'succeeded', probe });
    if (next.status === 'pending') {
      this.schedule(id, { dueAt: next.dueAt, track: next.track, attemptCount: delivery.attemptCount + 1 });
    } else {
      this.end(id, next.status);
    }
    const { kind, track } = delivery;
    const attempt = { kind, track, outcome, probe, errorDetail: null, died: next.status === 'dead' };
    const out = { atStart: outAtStart, atEnd: this.flights.size + 1 };
    const sample = { outcome, durationMs: now - startedAt, out, ceiling: this.pace.maxConcurrency };
    this.apply(healthAfterAttempt(policy, healthAfterSample(policy, health, sample), attempt, now));
  }

  private end(id: number, status: Exclude<DeliveryStatus, 'pending'>): void {
    this.backlog.end(id);
    this.report({ kind: 'ended', at: this.now, id, status });
  }

  private apply({ health, changes }: HealthStep): void {
    if (changes.some(({ to }) => to !== 'failing') || health.heldUntil > this.health.heldUntil)
      this.changedAt = this.now;
    this.health = health;
    for (const { to } of changes) {
      if (to === 'open' || to === 'closed' || to === 'disabled') this.report({ kind: 'transition', at: this.now, to });
      else if (to === 'enabled') this.report({ kind: 'transition', at: this.now, to: 'closed' });
    }
  }
}

export function play(policy: Policy, setting: Setting, report: (event: RunEvent) => void): void {
  const run = new Run(policy, setting, report);
  while (run.step());
}
