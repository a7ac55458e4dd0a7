import type { Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { addNotices, type Notice } from '@/lib/engine/state/add-notices';
import { addTallySql, Tally } from '@/lib/engine/state/counters';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { type Ending, finishDeliveries } from '@/lib/engine/state/finish-deliveries';
import { type Alert, raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { isRowSql } from '@/lib/engine/state/ranges';
import { type CapLedger, place, type Placing } from '@/policy/cap';
import type { Health } from '@/policy/health';
import { maxAttempts } from '@/policy/retry';
import type { Instant } from '@/policy/time';

const PAGE_ROWS = 2000;

// This one row makes the count exact across workers. Publishers never touch it.
const LOCK_LEDGER = `
  with locked as (
    insert into teslim.cap (app_id, ledger) values ($1, '{}') on conflict (app_id) do update set ledger = cap.ledger returning ledger
  ), owner as materialized (select ${policyRefSql('app')} as policy from teslim.application app where app.id = $1)
  select ledger, policy from locked, owner`;

const READ_UNPLACED = `
  select id, endpoint_id as "endpointId", event_type as "eventType", round(date_part('epoch', created_at) * 1000) as "createdAt"
  from teslim.pending_delivery
  where teslim.range_key(app_id, 'unplaced') = teslim.range_key($1, 'unplaced') and app_id is not distinct from $1 and track = 'unplaced'
    and ${inShard(onlyApp('$1'))}
  order by seq, id limit ${PAGE_ROWS} for update`;

const READ_ENDPOINTS = `
  select endpoint.id, lane.health, ${policyRefSql('app', 'endpoint')} as policy
  from teslim.application app
  join teslim.endpoint on endpoint.app_id = app.id
  join teslim.lane on lane.app_id = app.id and lane.endpoint_id = endpoint.id
  where app.id = $1`;

const WRITE = `
  with placed as (
    update teslim.pending_delivery d set track = 'first', due_at = to_timestamp(next."dueAt" / 1000), reason = next.reason
    from json_to_recordset($3::json) as next(id uuid, reason text, "dueAt" float8)
    where ${isRowSql('d', 'pending_delivery', '$1', 'next.id', onlyApp('$1'))}
  ), ledger as (
    update teslim.cap set ledger = $2::jsonb where app_id = $1
  ), counters as (${addTallySql('$4', onlyApp('$1'))})
  select 1 as done`;

type Unplaced = { id: string; endpointId: string; eventType: string; createdAt: Instant };

type Placed = { id: string; dueAt: Instant; reason: 'cap' | null };

function endingOf(placing: Exclude<Placing, { status: 'pending' }>): Pick<Ending, 'status' | 'reason' | 'capCount'> {
  return placing.status === 'dropped'
    ? { status: 'dropped', reason: placing.capClass.name, capCount: placing.capCount }
    : placing;
}

async function placePage(sql: Sql, appId: string, clock: Context['clock']): Promise<void> {
  const [cap] = await sql<{ ledger: CapLedger; policy: PolicyRef }>(LOCK_LEDGER, [appId]);
  const unplaced = await sql<Unplaced>(READ_UNPLACED, [appId]);
  if (!cap || unplaced.length === 0) return;
  const found = await sql<{ id: string; health: Health; policy: PolicyRef }>(READ_ENDPOINTS, [appId]);
  const endpoints = new Map(found.map(({ id, health, policy }) => [id, { health, policy: policyOf(policy) }]));
  const [appPolicy, now, tally] = [policyOf(cap.policy), clock.now(), new Tally()];
  const [notices, alerts, placed, endings]: [Notice[], Alert[], Placed[], Ending[]] = [[], [], [], []];

  let { ledger } = cap;
  for (const delivery of unplaced) {
    const { id, endpointId, createdAt } = delivery;
    const endpoint = endpoints.get(endpointId);
    if (!endpoint) {
      endings.push({ appId, id, status: 'skipped', reason: 'disabled', policyAttempts: null });
      continue;
    }
    const pending = {
      ...delivery,
      kind: 'message',
      track: 'unplaced',
      attemptCount: 0,
      dueAt: createdAt,
      reason: null,
    } as const;
    const { placing, ledger: next } = place(appPolicy, ledger, endpoint, pending, now);
    ledger = next;
    if (placing.status === 'pending') {
      placed.push({ id, dueAt: placing.dueAt, reason: placing.dueAt > createdAt ? 'cap' : null });
    } else {
      endings.push({ appId, id, ...endingOf(placing), policyAttempts: maxAttempts(endpoint.policy) });
      const counts = tally.of({ appId, endpointId }, now);
      counts[placing.status]++;
      counts.missed++;
    }
    if (placing.status === 'dropped' && placing.announce) {
      const data = { capClass: placing.capClass.name, capCount: placing.capCount, limit: placing.capClass.perMinute };
      notices.push({ appId, type: 'delivery.throttled', subjectId: null, data });
      alerts.push({ appId, facts: { trigger: 'throttled', ...data } });
    }
  }

  await finishDeliveries(sql, endings, now);
  await sql(WRITE, [appId, JSON.stringify(ledger), JSON.stringify(placed), tally.encode()]);
  await addNotices(sql, notices, now);
  await raiseAlerts(sql, alerts, now);
}

/** Gives places to the oldest new deliveries of all an application's endpoints. Each of those has a job that wakes its lane. */
export function placeDeliveries(ctx: Context, appId: string): Promise<void> {
  return ctx.db.sqlTransaction((sql) => placePage(sql, appId, ctx.clock), BY_KEY);
}
