import type { Endpoint } from '@/lib/base/db/generated/client';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { firstIdAt, packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { inRange } from '@/lib/engine/state/ranges';
import type { DeliveryKind, DeliveryStatus } from '@/policy/delivery';
import { answeredOutcome, type Cause, type Outcome } from '@/policy/outcome';
import { PRESETS } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';
import type { Trace } from '@/policy/simulator/replay';
import { DAY_MS } from '@/policy/time';

const TRACE_MS = 30 * DAY_MS;
const ATTEMPTS_EACH = 2;

type Kind = { id: string; kind: DeliveryKind };
type DeliveryRow = Kind & {
  published: boolean;
  at: Date;
  eventType: string;
  status: DeliveryStatus;
  endedAt: Date | null;
};
type CommandRow = { at: Date; action: Trace['commands'][number]['action'] };
type AttemptRow = {
  deliveryId: string;
  at: Date;
  number: number;
  durationMs: number;
  statusCode: number | null;
  error: Cause;
  retryAfter: string | null;
  control: string | null;
};

const IN_SHARD = inShard(onlyApp('$4'));

const newestSql = (table: 'pending' | 'finished', condition: string, columns: string): string => `
  select ${columns} from teslim.${table}_delivery d
  where ${inRange('d', '$1', 'list')} and ${condition} and id >= $2 and ${IN_SHARD}
  order by id desc limit $3`;

// One bounded scan of the index for each status, since no index orders an endpoint's deliveries by id alone.
const NEWEST_DELIVERIES = `
  select d.id, d.kind, kind = 'message' and origin = 'publish' as published, d.created_at as at, d.event_type as "eventType", d.ended as status, d.finished_at as "endedAt"
  from (
    (select *, 'pending' as ended, null as finished_at from (${newestSql('pending', 'true', 'id, kind, origin, created_at, event_type')}) d)
    union all
    select d.* from unnest(enum_range('succeeded'::teslim.delivery_status, null)) as each (status),
      lateral (${newestSql('finished', 'd.status = each.status', 'id, kind, origin, created_at, event_type, status::text, finished_at')}) d
  ) d order by d.id desc limit $3`;

const NEWEST_ATTEMPTS = `
  select a.delivery_id as "deliveryId", a.at, a.number, a.duration_ms as "durationMs", a.status_code as "statusCode",
    a.error, a.response_headers ->> 'retry-after' as "retryAfter", a.response_headers ->> 'webhook-delivery' as control
  from teslim.attempt a
  where ${inRange('a', '$1', 'attempts')} and a.id >= $2 and a.error is distinct from 'script-cancelled' and ${IN_SHARD}
  order by a.id desc limit $3`;

const KINDS = `
  select asked as id, (select kind from teslim.delivery where app_id = $1 and id = asked limit 1) from unnest($2::uuid[]) as asked`;

// A test that enables an endpoint is among the attempts too, and enabling twice does no more than once.
const COMMANDS = `
  select at, action from teslim.history_entry
  where app_id = $4 and endpoint_id = $1 and id >= $2
    and (action = 'activated' or action = 'disabled' and detail ->> 'reason' in ('manual', 'paused-too-long'))
  order by id desc limit $3`;

const POLICIES = `
  select ${policyRefSql('a', 'e')} as own, ${policyRefSql('a')} as app
  from teslim.endpoint e join teslim.application a on a.id = e.app_id where e.app_id = $1 and e.id = $2`;

function documentOf({ name, document }: PolicyRef): PolicyDocument {
  return document ?? (PRESETS[name] as PolicyDocument);
}

function outcomeOf({ statusCode, error, retryAfter, control }: AttemptRow): Outcome {
  if (statusCode === null) return { kind: 'unreachable', cause: error };
  return answeredOutcome(statusCode, retryAfter, control);
}

/** An endpoint's last 30 days or, if `cut`, as much of their end as has `limit` deliveries and twice the attempts. */
export async function readTrace(
  ctx: Context,
  endpoint: Endpoint,
  limit: number,
): Promise<Required<Trace> & { cut: boolean }> {
  const now = ctx.clock.now();
  const since = now - TRACE_MS;
  const attemptLimit = ATTEMPTS_EACH * limit;
  const { appId } = endpoint;
  const sql = byIndex(ctx.db);
  const [deliveryRows, attemptRows, commandRows, [policies]] = await Promise.all([
    sql<DeliveryRow>(NEWEST_DELIVERIES, [endpoint.id, packId('dlv', firstIdAt('dlv', since)), limit + 1, appId]),
    sql<AttemptRow>(NEWEST_ATTEMPTS, [
      endpoint.id,
      packId('atmpt', firstIdAt('atmpt', since)),
      attemptLimit + 1,
      appId,
    ]),
    ctx.db.sql<CommandRow>(COMMANDS, [endpoint.id, firstIdAt('hist', since), attemptLimit, appId]),
    ctx.db.sql<{ own: PolicyRef; app: PolicyRef }>(POLICIES, [appId, endpoint.id]),
  ]);
  if (!policies) throw new Refusal('no-such-id', { id: endpoint.id });
  const { own, app } = policies;
  const leftOut = [deliveryRows[limit], attemptRows[attemptLimit]].flatMap((row) => row?.at.getTime() ?? []);
  const cutAt = Math.max(-Infinity, ...leftOut);
  const oldestFirst = <Row extends { at: Date }>(rows: Row[]): Row[] =>
    rows
      .filter(({ at }) => at.getTime() > cutAt)
      .reverse()
      .sort((a, b) => a.at.getTime() - b.at.getTime());

  const deliveries = oldestFirst(deliveryRows.filter(({ published }) => published));
  const attempts = oldestFirst(attemptRows);
  const kinds = new Map(deliveryRows.map(({ id, kind }) => [id, kind]));
  const older = new Set(attempts.map(({ deliveryId }) => deliveryId).filter((id) => !kinds.has(id)));
  for (const { id, kind } of await sql<Kind>(KINDS, [appId, [...older]])) kinds.set(id, kind);
  const places = new Map(deliveries.map(({ id }, place) => [id, place]));
  return {
    cut: leftOut.length > 0,
    until: now,
    deliveries: deliveries.map(({ at, eventType, status, endedAt }) => ({
      at: at.getTime(),
      eventType,
      status,
      endedAt: endedAt?.getTime() ?? null,
    })),
    attempts: attempts.flatMap((row) => {
      const { deliveryId, durationMs, number } = row;
      const kind = kinds.get(deliveryId);
      // A hook has a deadline of its own, and is judged by its body.
      if (!kind || kind === 'hook') return [];
      return {
        at: row.at.getTime(),
        durationMs,
        outcome: outcomeOf(row),
        delivery: places.get(deliveryId) ?? null,
        kind,
        number,
      };
    }),
    commands: oldestFirst(commandRows).map(({ at, action }) => ({ at: at.getTime(), action })),
    concurrency: endpoint.ordered ? 1 : endpoint.maxConcurrency,
    inForce: { name: own.name, document: documentOf(own), appDocument: documentOf(app), since: Math.round(own.since) },
  };
}
