import type { Sql } from '@/lib/base/db/database';
import { addJobs, type LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Metrics } from '@/lib/base/metrics';
import type { Attempt } from '@/lib/engine/send/attempt';
import { announce, type LaneChange } from '@/lib/engine/state/announce';
import { addTallySql, Tally } from '@/lib/engine/state/counters';
import type { LockedLane } from '@/lib/engine/state/lock';
import { addEventsSql, encodeEvents, type OperationalEvent } from '@/lib/engine/state/operational-events';
import { type Alert, raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { isRowSql, nextGeneration } from '@/lib/engine/state/ranges';
import { wakeJobs } from '@/lib/engine/state/wake';
import { healthState, type HealthStep } from '@/policy/health';
import { healthAfterAttempt, healthAfterDeaths } from '@/policy/health-after';
import { isFirstAttempt } from '@/policy/late';
import { isCancel, resultOf } from '@/policy/outcome';
import { maxAttempts, verdictOf } from '@/policy/retry';
import { type Instant, SECOND_MS } from '@/policy/time';
import { insertAttemptsSql, isPlainSuccess, separateRow } from './attempt-rows';
import { eventOfMove } from './delivery-event';
import type { Present } from './late-attempts';
import type { Move } from './move-deliveries';
import type { Past } from './read-pasts';
import { insertTemplatesSql, Templates } from './request-template';
import { insertScripted } from './scripted-rows';

// A lane that has a `readFrom` is let go, as by ownership.ts.
const writeSql = (more = ''): string => `
  with ${more} attempts as (${insertAttemptsSql('$1')}), templates as (${insertTemplatesSql('$2')}), lanes as (
    update teslim.lane set health = next.health, state = next.state, ${nextGeneration('lane')},
      worker_id = case when "readFrom" is null then worker_id end, wake_at = case when "readFrom" is null then wake_at end,
      read_from = least(read_from, to_timestamp("readFrom" / 1000))
    from json_to_recordset($3::json) as next("appId" text, id text, health jsonb, state text, "readFrom" float8)
    where ${isRowSql('lane', 'lane', 'next."appId"', 'next.id', '$5')}
  ), counters as (${addTallySql('$4', '$5')})
  select 1 as done`;

const WRITE = writeSql();
const WRITE_WITH_EVENTS = writeSql(`events as (${addEventsSql('$6', '$5')}),`);

/** All that one commit adds besides the deliveries' new states. It keeps each locked lane's `health` up to date as it goes. */
export class Ledger {
  private readonly attempts: { outcome: string; durationMs: number }[] = [];
  private readonly firstDelaysMs: number[] = [];
  private readonly rows: object[] = [];
  private readonly scripted: Move[] = [];
  readonly templates = new Templates();
  private readonly tally = new Tally();
  private readonly changed = new Set<LockedLane>();
  /** Each with the time from which its next holder must read. */
  readonly released = new Map<LockedLane, Instant>();
  private readonly woken = new Map<string, LaneKey>();
  readonly laneChanges: LaneChange[] = [];
  private readonly alerts: Alert[] = [];
  private readonly events: OperationalEvent[] = [];

  /** Enters a delivery's new state, its attempt, and what they do to health. A worker that is `fenced` changes no health. */
  addMove(
    lane: LockedLane,
    move: Move,
    { past, fenced, found }: { past: Past; fenced: boolean; found?: Present },
    now: Instant,
  ): void {
    const { delivery, attempt, next } = move;
    const died = next.status === 'dead';
    this.addEnding(lane, move, past, now);
    const event = eventOfMove(move);
    if (event) this.events.push(event);
    if (!attempt) return this.addStep(lane, healthAfterDeaths(lane.policy, lane.health, Number(died), now));
    const { outcome, errorDetail } = attempt.exchange;
    const { kind, track } = delivery;
    const oldUrl = attempt.shownUrl !== lane.url;
    const counted = { kind, track, outcome, errorDetail, probe: attempt.probe, died, oldUrl };
    this.countAttempt(lane, attempt);
    if (attempt.script?.sealed && !found?.erased) this.scripted.push(move);
    if (isFirstAttempt(delivery)) this.firstDelaysMs.push(Math.max(0, attempt.exchange.at - delivery.createdAt));
    if (found || !isPlainSuccess(move)) this.addSeparate(lane, move, attempt, found);
    if (!fenced) this.addStep(lane, healthAfterAttempt(lane.policy, lane.health, counted, attempt.endedAt));
  }

  /** Enters an attempt that leaves its delivery's state alone. If it succeeded, the message has arrived all the same. */
  addLateAttempt(lane: LockedLane, move: Move, found: Present, past: Past): void {
    const { delivery, attempt, next, result } = move;
    if (!attempt) return;
    this.countAttempt(lane, attempt);
    this.addSeparate(lane, move, attempt, found);
    if (attempt.script?.sealed && !found.erased) this.scripted.push(move);
    if (delivery.kind !== 'message' || next.status !== 'succeeded' || !found.missed || past.arrived) return;
    this.tally.of(lane, attempt.exchange.at, result).delivered++;
    const missed = past.missed ?? found.missed;
    this.tally.of(lane, missed.at, missed.result).missed--;
  }

  private addSeparate(lane: LockedLane, move: Move, attempt: Attempt, found?: Present): void {
    const succeeded = verdictOf(lane.policy, attempt.exchange.outcome) === 'success';
    const kept = found?.erased ? { ...attempt, shownResponse: null, script: undefined } : attempt;
    this.rows.push(separateRow(move, kept, succeeded, this.templates));
  }

  private countAttempt(lane: LockedLane, { exchange: { outcome, at, durationMs } }: Attempt): void {
    if (isCancel(outcome)) return;
    const succeeded = verdictOf(lane.policy, outcome) === 'success';
    const answered = outcome.kind === 'answered';
    this.attempts.push({ outcome: answered ? (succeeded ? 'success' : 'failure') : outcome.cause, durationMs });

    const counts = this.tally.of(lane, at, resultOf(outcome));
    counts.attempts++;
    counts.failures += Number(!succeeded);
    counts.totalMs += durationMs;
    counts.maxMs = Math.max(counts.maxMs, durationMs);
  }

  /** Counts a message's delivery that has ended, and alerts if it is dead. */
  private addEnding(lane: LockedLane, { delivery, next, attempt, result }: Move, past: Past, now: Instant): void {
    if (delivery.kind !== 'message' || next.status === 'pending') return;
    if (attempt && isCancel(attempt.exchange.outcome)) return;
    const counts = this.tally.of(lane, attempt?.exchange.at ?? now, result);
    counts[next.status]++;
    if (!past.arrived && next.status === 'succeeded') {
      counts.delivered++;
      if (past.first && delivery.attemptCount === 0) counts.firstTry++;
      if (past.missed) this.tally.of(lane, past.missed.at, past.missed.result).missed--;
    } else if (!past.arrived && !past.missed) {
      // Under the time and the result that its row keeps, so that a later arrival finds this counter again.
      const refused = next.status === 'dead' && next.reason !== 'expired';
      this.tally.of(lane, now, refused ? result : '').missed++;
    }
    if (next.status !== 'dead') return;

    const { appId, endpointId, health, policy } = lane;
    const lastError = attempt && result ? { result, detail: attempt.exchange.errorDetail } : health.lastError;
    const { id: deliveryId, messageId, eventType } = delivery;
    const attempts = delivery.attemptCount + (attempt ? 1 : 0);
    this.alerts.push({
      appId,
      facts: {
        trigger: 'dead',
        endpointId,
        deliveryId,
        messageId,
        eventType,
        attempts,
        maxAttempts: (delivery.attemptsBefore ?? 0) + maxAttempts(policy),
        lastError,
      },
    });
  }

  addStep(lane: LockedLane, { health, changes }: HealthStep): void {
    if (health === lane.health) return;
    for (const change of changes)
      this.laneChanges.push({ lane, change, before: lane.health, after: health, actor: null });
    lane.health = health;
    this.changed.add(lane);
  }

  addRelease(lane: LockedLane, readFrom: Instant): void {
    this.released.set(lane, readFrom);
    this.changed.add(lane);
  }

  addWake({ appId, endpointId }: LockedLane, dueFrom: Instant): void {
    this.woken.set(endpointId, [appId, endpointId, Math.min(dueFrom, this.woken.get(endpointId)?.[2] ?? dueFrom)]);
  }

  /** Call it once the commit has held. */
  report(metrics: Metrics): void {
    for (const delayMs of this.firstDelaysMs) metrics.firstAttemptSeconds.observe(delayMs / SECOND_MS);
    for (const { outcome, durationMs } of this.attempts) {
      metrics.attempts.inc({ outcome });
      metrics.attemptSeconds.observe(durationMs / SECOND_MS);
    }
  }

  /** Whether it sets off nothing: no history, notice, alert or wake, and nothing that a script made. */
  get quiet(): boolean {
    return this.laneChanges.length + this.alerts.length + this.woken.size + this.scripted.length === 0;
  }

  encode(): { attempts: string; templates: string; tally: string } {
    return { attempts: JSON.stringify(this.rows), templates: this.templates.encode(), tally: this.tally.encode() };
  }

  async write(sql: Sql, appIds: string[], now: Instant): Promise<void> {
    const lanes = [...this.changed].map((lane) => ({
      appId: lane.appId,
      id: lane.endpointId,
      health: lane.health,
      state: healthState(lane.health),
      readFrom: this.released.get(lane),
    }));
    const { attempts, templates, tally } = this.encode();
    const values = [attempts, templates, JSON.stringify(lanes), tally, appIds];
    if (this.events.length === 0) await sql(WRITE, values);
    else await sql(WRITE_WITH_EVENTS, [...values, encodeEvents(this.events, now)]);
    if (this.scripted.length > 0) await insertScripted(sql, this.scripted);
    await raiseAlerts(sql, this.alerts, now);
    await announce(sql, this.laneChanges, now);
    await addJobs(sql, wakeJobs([...this.woken.values()]));
  }
}
