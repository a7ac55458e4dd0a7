import type { Sql } from '@/lib/base/db/database';
import { addJobs, type LaneKey } from '@/lib/base/jobs/add-jobs';
import type { Metrics } from '@/lib/base/metrics';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import { announce, type LaneChange } from '@/lib/engine/state/announce';
import { addTallySql, Tally } from '@/lib/engine/state/counters';
import type { LockedLane } from '@/lib/engine/state/lock';
import { type Alert, raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { wakeJobs } from '@/lib/engine/state/wake';
import { healthState, type HealthStep } from '@/policy/health';
import { healthAfterAttempt, healthAfterDeaths } from '@/policy/health-after';
import { resultOf } from '@/policy/outcome';
import { maxAttempts, verdictOf } from '@/policy/retry';
import { type Instant, SECOND_MS } from '@/policy/time';
import type { Present } from './late-attempts';
import type { Move } from './move-deliveries';
import type { Past } from './read-pasts';

/** A statement that inserts the encoded attempts in `parameter`. */
export const insertAttemptsSql = (parameter: string): string => `
    insert into teslim.attempt (delivery_id, id, endpoint_id, number, at, duration_ms, succeeded, url, format,
      request_headers, status_code, error, error_detail, response_headers, response_head, response_cut)
    select delivery, id, endpoint, number, to_timestamp(at / 1000), ms, succeeded, url, format,
      sent, status, error, detail, received, decode(head, 'base64'), cut
    from json_to_recordset(${parameter}::json) as attempt(
      delivery text, id text, endpoint text, number int, at float8, ms int, succeeded boolean, url text,
      format teslim.body_format, sent json, status int, error text, detail text, received json, head text, cut boolean)`;

const WRITE = `
  with attempts as (${insertAttemptsSql('$1')}), lanes as (
    update teslim.lane set health = next.health, state = next.state
    from json_to_recordset($2::json) as next(id text, health jsonb, state text) where lane.endpoint_id = next.id
  )
  ${addTallySql('$3')}`;

/** All that one commit adds besides the deliveries' new states. It keeps each locked lane's `health` up to date as it goes. */
export class Ledger {
  private readonly attempts: { outcome: string; durationMs: number }[] = [];
  private readonly rows: object[] = [];
  private readonly tally = new Tally();
  private readonly changed = new Set<LockedLane>();
  private readonly woken = new Map<string, LaneKey>();
  readonly laneChanges: LaneChange[] = [];
  private readonly alerts: Alert[] = [];

  /** Enters a delivery's new state, its attempt, and what they do to health. A worker that is `fenced` changes no health. */
  addMove(
    lane: LockedLane,
    move: Move,
    { past, fenced, erased }: { past: Past; fenced: boolean; erased: boolean },
    now: Instant,
  ): void {
    const { delivery, attempt, next } = move;
    const died = next.status === 'dead';
    this.addEnding(lane, move, past, now);
    if (!attempt) return this.addStep(lane, healthAfterDeaths(lane.policy, lane.health, Number(died), now));
    const { outcome, errorDetail } = attempt.exchange;
    const { kind, track } = delivery;
    const oldUrl = attempt.shownUrl !== lane.url;
    const counted = { kind, track, outcome, errorDetail, probe: attempt.probe, died, oldUrl };
    this.addAttempt(lane, delivery, attempt, { erased });
    if (!fenced) this.addStep(lane, healthAfterAttempt(lane.policy, lane.health, counted, attempt.endedAt));
  }

  /** Enters an attempt that leaves its delivery's state alone. If it succeeded, the message has arrived all the same. */
  addLateAttempt(lane: LockedLane, { delivery, attempt, next, result }: Move, found: Present, past: Past): void {
    if (!attempt) return;
    this.addAttempt(lane, delivery, attempt, found);
    if (delivery.kind !== 'message' || next.status !== 'succeeded' || !found.missed || past.arrived) return;
    this.tally.of(lane.endpointId, attempt.exchange.at, result).delivered++;
    const missed = past.missed ?? found.missed;
    this.tally.of(lane.endpointId, missed.at, missed.result).missed--;
  }

  private addAttempt(lane: LockedLane, delivery: DueDelivery, attempt: Attempt, { erased }: { erased: boolean }): void {
    const { outcome, at, durationMs, errorDetail } = attempt.exchange;
    const succeeded = verdictOf(lane.policy, outcome) === 'success';
    const answered = outcome.kind === 'answered';
    const response = erased ? null : attempt.shownResponse;
    this.rows.push({
      delivery: delivery.id,
      id: attempt.id,
      endpoint: lane.endpointId,
      number: delivery.attemptCount + 1,
      at,
      ms: durationMs,
      succeeded,
      url: attempt.shownUrl,
      format: attempt.format,
      sent: attempt.shownHeaders,
      status: answered ? outcome.status : undefined,
      error: answered ? (outcome.unreadable ? 'unreadable' : undefined) : outcome.cause,
      detail: errorDetail ?? undefined,
      received: response?.headers,
      head: response?.head.toString('base64'),
      cut: response?.cut ?? false,
    });
    this.attempts.push({ outcome: answered ? (succeeded ? 'success' : 'failure') : outcome.cause, durationMs });

    const counts = this.tally.of(lane.endpointId, at, resultOf(outcome));
    counts.attempts++;
    counts.failures += Number(!succeeded);
    counts.totalMs += durationMs;
    counts.maxMs = Math.max(counts.maxMs, durationMs);
  }

  /** Counts a message's delivery that has ended, and alerts if it is dead. */
  private addEnding(lane: LockedLane, { delivery, next, attempt, result }: Move, past: Past, now: Instant): void {
    if (delivery.kind !== 'message' || next.status === 'pending') return;
    const counts = this.tally.of(lane.endpointId, attempt?.exchange.at ?? now, result);
    counts[next.status]++;
    if (!past.arrived && next.status === 'succeeded') {
      counts.delivered++;
      if (past.first && delivery.attemptCount === 0) counts.firstTry++;
      if (past.missed) this.tally.of(lane.endpointId, past.missed.at, past.missed.result).missed--;
    } else if (!past.arrived && !past.missed) {
      // Under the time and the result that its row keeps, so that a later arrival finds this counter again.
      const refused = next.status === 'dead' && next.reason !== 'expired';
      this.tally.of(lane.endpointId, now, refused ? result : '').missed++;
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

  addWake({ appId, endpointId }: LockedLane): void {
    this.woken.set(endpointId, [appId, endpointId]);
  }

  /** Call it once the commit has held. */
  report(metrics: Metrics): void {
    for (const { outcome, durationMs } of this.attempts) {
      metrics.attempts.inc({ outcome });
      metrics.attemptSeconds.observe(durationMs / SECOND_MS);
    }
  }

  /** Whether it sets off nothing: no history, notice, alert or wake. */
  get quiet(): boolean {
    return this.laneChanges.length + this.alerts.length + this.woken.size === 0;
  }

  encode(): { attempts: string; tally: string } {
    return { attempts: JSON.stringify(this.rows), tally: this.tally.encode() };
  }

  async write(sql: Sql, now: Instant): Promise<void> {
    const lanes = [...this.changed].map(({ endpointId, health }) => ({
      id: endpointId,
      health,
      state: healthState(health),
    }));
    const { attempts, tally } = this.encode();
    await sql(WRITE, [attempts, JSON.stringify(lanes), tally]);
    await raiseAlerts(sql, this.alerts, now);
    await announce(sql, this.laneChanges, now);
    await addJobs(sql, wakeJobs([...this.woken.values()]));
  }
}
