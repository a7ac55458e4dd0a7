import type { Sql } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { spellId } from '@/lib/base/ids';
import type { DeliveryStatus } from '@/policy/delivery';
import type { Instant } from '@/policy/time';
import { leadOnSql } from './lines';
import { isRowSql } from './ranges';

/** The columns that both tables of attempts have. `head` is in base64. */
export type AttemptColumns = {
  attemptId: string | null;
  at: Instant;
  ms: number;
  template: string;
  headerValues: string;
  received?: Record<string, string>;
  head?: string;
  cut: boolean;
};

export const ATTEMPT_FIELDS = `
  "attemptId" uuid, at float8, ms int, template bigint, "headerValues" text, received json, head text, cut boolean`;

/** How a delivery ends. With `ifAttempts`, it does only if it has had that many, which makes a commit safe to repeat. */
export type Ending = Partial<AttemptColumns> & {
  appId: string;
  /** Packed. */
  id: string | null;
  status: Exclude<DeliveryStatus, 'pending'>;
  reason?: string;
  capCount?: number;
  policyAttempts: number | null;
  ifAttempts?: number;
  /** Of the attempt that ends it, if one does. */
  number?: number;
  result?: string;
};

export const ENDING_FIELDS = `
  status teslim.delivery_status, reason text, "capCount" int, "policyAttempts" int, number int, result text, ${ATTEMPT_FIELDS}`;

/** A statement that writes history. Each row of `ended` has an `Ending`'s fields and a pending delivery's columns. */
export const insertFinishedSql = (ended: string, now: string): string => `
  insert into teslim.finished_delivery (app_id, id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id,
    attempts_before, had_arrived, created_at, status, reason, cap_count, policy_attempts, attempt_count, last_result, finished_at,
    attempt_id, attempt_at, duration_ms, template_id, header_values, response_headers, response_head, response_cut)
  select app_id, id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id,
    least(attempts_before, 32767), had_arrived, created_at, status, reason, "capCount", "policyAttempts",
    coalesce(number, attempt_count), coalesce(result, last_result), ${now},
    "attemptId", to_timestamp(at / 1000), ms, template, "headerValues", received, decode(head, 'base64'), cut
  from ${ended}`;

const FINISH = `
  with ended as (
    delete from teslim.pending_delivery d
    using json_to_recordset($1::json) as next("appId" text, id uuid, "ifAttempts" int, ${ENDING_FIELDS})
    where ${isRowSql('d', 'pending_delivery', 'next."appId"', 'next.id', '$3')}
      and d.attempt_count = coalesce("ifAttempts", d.attempt_count)
    returning next.*, d.app_id, d.endpoint_id, d.message_id, d.kind, d.event_type, d.origin, d.source_id, d.recovery_id,
      d.attempts_before, d.had_arrived, d.created_at, d.attempt_count, d.last_result, d.line_role, d.ordering_key
  ), led as (${leadOnSql('ended', '$3')})
  ${insertFinishedSql('ended', '$2')} returning id`;

/** Moves one shard's pending deliveries into the history, and returns the ids of those that it found. Nobody else may be changing them. */
export async function finishDeliveries(sql: Sql, endings: Ending[], now: Instant): Promise<string[]> {
  if (endings.length === 0) return [];
  const ended = await sql<{ id: string }>(FINISH, [JSON.stringify(endings), new Date(now), appIdsOf(endings)]);
  return ended.map(({ id }) => spellId('dlv', id));
}
