import type { Sql } from '@/lib/base/db/database';
import type { AlertFacts } from '@/policy/alerts/facts';
import { disablesAt, type Health, type HealthChange, nextProbeAt } from '@/policy/health';
import type { NoticeType } from '@/policy/notices';
import { isEdit } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import { addNotices, type Notice } from './add-notices';
import { bucketOf } from './counters';
import { addHistory, type HistoryRow } from './history';
import { endpointOf, type LockedLane } from './lock';
import { editEvents, type OperationalEvent } from './operational-events';
import { type Alert, raiseAlerts } from './raise-alerts';

/** A null `actor` is the policy. */
export type LaneChange = {
  lane: LockedLane;
  change: HealthChange;
  before: Health;
  after: Health;
  actor: string | null;
};

type Announcement = {
  history?: [action: string, detail: object];
  notice?: [type: NoticeType, data: object];
  alert?: AlertFacts;
};

// From the counters, because this runs in the commit that every lane shares, and a million may have been missed.
const COUNT_MISSED = `
  select coalesce(sum(greatest(missed, 0)), 0)::float8 as missed
  from teslim.counter where app_id = $1 and endpoint_id = $2 and bucket >= $3::text::timestamptz`;

function iso(instant: Instant | null): string | null {
  return instant === null ? null : new Date(instant).toISOString();
}

async function announcementOf(sql: Sql, { lane, change, before, after }: LaneChange): Promise<Announcement> {
  const { endpointId } = lane;
  const lastError = after.lastError && { result: after.lastError.result, detail: after.lastError.detail };
  switch (change.to) {
    case 'open': {
      const { cause } = change;
      const stopsAt = disablesAt(lane.policy, after);
      return {
        history: ['opened', { cause, lastError }],
        notice: [
          'delivery.degraded',
          { cause, lastError, nextProbeAt: iso(nextProbeAt(after)), disablesAt: iso(stopsAt) },
        ],
        alert: { trigger: 'degraded', endpointId, disablesAt: stopsAt, lastError },
      };
    }
    case 'closed':
    case 'enabled':
    case 'answering': {
      const { since } = change;
      const [row] = await sql<{ missed: number }>(COUNT_MISSED, [
        lane.appId,
        endpointId,
        iso(bucketOf(before.failing?.since ?? since)),
      ]);
      const data = { since: iso(since), missed: row?.missed ?? 0 };
      const alert: AlertFacts | undefined = change.quiet
        ? undefined
        : { trigger: 'restored', endpointId, since, missed: data.missed };
      if (change.to === 'answering') return { alert };
      return {
        history: [change.to === 'closed' ? 'closed' : 'activated', data],
        notice: ['delivery.restored', data],
        alert,
      };
    }
    case 'disabled': {
      const { reason } = change;
      if (reason === 'manual') return { history: ['disabled', { reason }] };
      return {
        history: ['disabled', { reason, lastError }],
        notice: ['delivery.disabled', { cause: reason, lastError }],
        alert: { trigger: 'disabled', endpointId, reason, lastError },
      };
    }
    case 'failing':
      return { alert: { trigger: 'failing', endpointId, since: change.since, lastError } };
    case 'behind':
    case 'caught-up':
      return { alert: { trigger: change.to, endpointId, since: change.since } };
    case 'paused':
    case 'resumed':
      return { history: [change.to, {}] };
  }
}

function eventsOf(sql: Sql, { lane, change, after, actor }: LaneChange): OperationalEvent[] {
  const { appId, endpointId } = lane;
  const events = isEdit(change, actor !== null) ? editEvents(sql, 'endpoint.updated', endpointOf(lane)) : [];
  if (change.to === 'enabled') events.push({ type: 'endpoint.enabled', appId, endpointId });
  if (change.to !== 'disabled') return events;
  const trigger = change.reason === 'manual' ? 'manual' : 'automatic';
  const failSince = iso(after.failing?.since ?? after.disabled?.at ?? null);
  return [...events, { type: 'endpoint.disabled', appId, endpointId, data: { failSince, trigger } }];
}

/** Writes what changes of health set off, in the transaction that makes them: history, notices, operational events and alerts. */
export async function announce(sql: Sql, laneChanges: LaneChange[], now: Instant): Promise<void> {
  const [entries, notices, alerts]: [HistoryRow[], Notice[], Alert[]] = [[], [], []];
  for (const item of laneChanges) {
    const { appId, endpointId, url } = item.lane;
    const { history, notice, alert } = await announcementOf(sql, item);
    if (history)
      entries.push({ appId, endpointId, at: now, actor: item.actor, action: history[0], detail: history[1] });
    if (notice)
      notices.push({
        appId,
        type: notice[0],
        subjectId: endpointId,
        data: { endpoint: { id: endpointId, url }, ...notice[1] },
      });
    if (alert) alerts.push({ appId, facts: alert });
  }
  await addHistory(sql, entries);
  await addNotices(
    sql,
    notices,
    now,
    laneChanges.flatMap((item) => eventsOf(sql, item)),
  );
  await raiseAlerts(sql, alerts, now);
}
