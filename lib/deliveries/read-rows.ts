import type { Sql } from '@/lib/base/db/database';
import type { BodyFormat, DeliveryOrigin } from '@/lib/base/db/generated/enums';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { packIds, spellId } from '@/lib/base/ids';
import { joinHeaders, type TemplateHeaders } from '@/lib/engine/record/request-template';
import type { DeliveryKind, DeliveryStatus, Track } from '@/policy/delivery';
import type { Cause } from '@/policy/outcome';
import type { Priority } from '@/policy/priority';

// Deliveries and attempts as everything above the tables sees them: one kind of row each, with ids spelt out.

/** The columns of `PendingDelivery` and `FinishedDelivery` in prisma/schema. */
export type Delivery = {
  appId: string;
  id: string;
  endpointId: string;
  messageId: string;
  kind: DeliveryKind;
  eventType: string;
  origin: DeliveryOrigin;
  sourceId: string | null;
  recoveryId: string | null;
  status: DeliveryStatus;
  reason: string | null;
  attemptCount: number;
  attemptsBefore: number;
  hadArrived: boolean;
  lastResult: string | null;
  createdAt: Date;
  /** These are null once it has finished. */
  track: Track | null;
  priority: Priority | null;
  seq: number | null;
  dueAt: Date | null;
  /** These are null while it is pending. */
  capCount: number | null;
  policyAttempts: number | null;
  finishedAt: Date | null;
};

type Headers = Record<string, string>;

export type Attempt = {
  deliveryId: string;
  id: string;
  endpointId: string;
  number: number;
  at: Date;
  durationMs: number;
  succeeded: boolean;
  url: string;
  format: BodyFormat;
  requestHeaders: Headers;
  statusCode: number | null;
  error: Cause | 'unreadable' | null;
  errorDetail: string | null;
  responseHeaders: Headers | null;
  responseHead: Uint8Array | null;
  responseCut: boolean;
};

const DELIVERIES = `
  select app_id as "appId", id, endpoint_id as "endpointId", message_id as "messageId", kind, event_type as "eventType", origin,
    source_id as "sourceId", recovery_id as "recoveryId", status, reason, attempt_count as "attemptCount",
    attempts_before as "attemptsBefore", had_arrived as "hadArrived", last_result as "lastResult", created_at as "createdAt",
    track, priority, seq::float8, due_at as "dueAt",
    cap_count as "capCount", policy_attempts as "policyAttempts", finished_at as "finishedAt"
  from teslim.delivery`;

const BY_ID = `${DELIVERIES} where app_id = $1 and id = any($2::uuid[])`;
// The application is compared in a form that no index serves, which leaves only the one on messages.
const BY_MESSAGE = `${DELIVERIES} where app_id is not distinct from $1 and message_id = any($2::text[]) and ${inShard(onlyApp('$1'))}`;

const ATTEMPTS = `
  select a.delivery_id as "deliveryId", a.id, a.endpoint_id as "endpointId", number, at, duration_ms as "durationMs", succeeded,
    url, format, headers, header_values as "headerValues", status_code as "statusCode", error, error_detail as "errorDetail",
    response_headers as "responseHeaders", response_head as "responseHead", response_cut as "responseCut"
  from teslim.attempt a, lateral (
    select * from teslim.request_template where app_id = $1 and endpoint_id = a.endpoint_id and id = a.template_id limit 1
  ) as template
  where a.app_id = $1 and a.delivery_id = any($2::uuid[]) and ($3::uuid[] is null or array_position($3, a.id) is not null)`;

function oldestFirst(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : 1;
}

function spelt(rows: Delivery[]): Delivery[] {
  return rows
    .map((row) => ({ ...row, id: spellId('dlv', row.id), sourceId: row.sourceId && spellId('dlv', row.sourceId) }))
    .sort(oldestFirst);
}

/** Those of these deliveries that are the application's, oldest first. */
export async function readDeliveries(sql: Sql, appId: string, ids: string[]): Promise<Delivery[]> {
  return spelt(await sql(BY_ID, [appId, packIds('dlv', ids)]));
}

/** Every delivery of these messages, oldest first. */
export async function deliveriesOfMessages(sql: Sql, appId: string, messageIds: string[]): Promise<Delivery[]> {
  return spelt(await sql(BY_MESSAGE, [appId, messageIds]));
}

/** The attempts of some of one application's deliveries, or only those with these `ids`. Oldest first. */
export async function readAttempts<Of extends Delivery>(
  sql: Sql,
  deliveries: Of[],
  ids?: string[],
): Promise<(Attempt & { delivery: Of })[]> {
  if (!deliveries[0]) return [];
  const byId = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const values = [deliveries[0].appId, packIds('dlv', [...byId.keys()]), ids ? packIds('atmpt', ids) : null];
  type Row = Omit<Attempt, 'requestHeaders'> & { headers: TemplateHeaders; headerValues: string };
  return (await sql<Row>(ATTEMPTS, values))
    .flatMap(({ headers, headerValues, ...row }) => {
      const delivery = byId.get(spellId('dlv', row.deliveryId));
      if (!delivery) return [];
      const facts = { ...delivery, deliveryId: delivery.id, number: row.number, at: row.at.getTime() };
      const requestHeaders = joinHeaders(headers, headerValues, facts);
      return { ...row, id: spellId('atmpt', row.id), deliveryId: delivery.id, requestHeaders, delivery };
    })
    .sort(oldestFirst);
}
