import type { BodyFormat } from '@/lib/base/db/generated/enums';
import type { Context } from '@/lib/context';
import type { DueDelivery } from '@/lib/engine/send/attempt';
import { type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import type { Health } from '@/policy/health';
import { concurrencyOf, type Pace, type RecentSends } from '@/policy/pace';
import type { Instant } from '@/policy/time';
import type { HeldLane } from './held-lane';

/** A pending delivery. Its payload comes with it only if it is small and likely to go at once. */
export type ReadDelivery = DueDelivery & { publishedAt: Instant; bytes: number; payload: string | null };

export type View = Pace & {
  format: BodyFormat;
  sealed: string;
  policy: PolicyRef;
  health: Health;
  recentSends: RecentSends;
  pending: ReadDelivery[];
  /** `pending` left room on its page, so there is no more. */
  whole: boolean;
};

// Larger ones are fetched once the budget has room for them.
const INLINE_PAYLOAD_BYTES = 8 * 1024;

export const CLEARING_PAGE = 500;

function millisecondsOf(column: string): string {
  return `round(date_part('epoch', ${column}) * 1000)`;
}

/** The columns of a `ReadDelivery` but its payload, from a `delivery` and its `message`. */
export const DELIVERY_COLUMNS = `
  delivery.id, delivery.message_id as "messageId", delivery.kind, delivery.event_type as "eventType", delivery.track,
  delivery.attempt_count as "attemptCount", delivery.attempts_before as "attemptsBefore",
  delivery.reason, ${millisecondsOf('delivery.created_at')} as "createdAt",
  ${millisecondsOf('delivery.due_at')} as "dueAt", ${millisecondsOf('message.created_at')} as "publishedAt",
  coalesce(octet_length(message.payload), 0) as bytes`;

export const WITH_MESSAGE = `lateral (
  select created_at, payload from teslim.message where app_id = delivery.app_id and id = delivery.message_id limit 1
) as message`;

// One statement, so that health and deliveries are seen as of one moment. Each track is a range of its own in the index,
// and gives as many as could be sent, due or not: the first that is not due tells the lane when to wake.
// An endpoint's own columns come once, on a row without a delivery.
const READ_LANES = `
  with asked as materialized (
    select asked.*, found.*
    from json_to_recordset($1::json) as asked(id text, page int, busy int, omit text[]), lateral (
      select lane.state, case when endpoint.ordered then 1 else endpoint.max_concurrency end as concurrency, json_build_object(
        'format', endpoint.format, 'sealed', endpoint.sealed, 'ordered', endpoint.ordered,
        'maxConcurrency', endpoint.max_concurrency, 'throttleRate', coalesce(endpoint.throttle_rate, app.throttle_rate),
        'health', lane.health, 'recentSends', lane.recent_sends, 'policy', ${policyRefSql('app', 'endpoint')}) as view
      from teslim.lane
      join teslim.endpoint on endpoint.id = lane.endpoint_id
      join teslim.application app on app.id = endpoint.app_id
      where lane.endpoint_id = asked.id limit 1
    ) as found
  )
  select asked.id as "endpointId", null::json as view, ${DELIVERY_COLUMNS},
    case when state in ('healthy', 'failing') and page is null and due_at <= $2 and delivery.track <> 'unplaced'
      and octet_length(message.payload) <= ${INLINE_PAYLOAD_BYTES} then message.payload end as payload
  from asked, unnest('{unplaced,first,held,recovery,bypass,probe}'::teslim.track[]) as tracks(track), lateral (
    select * from teslim.delivery
    where endpoint_id = asked.id and track = tracks.track and id <> all(omit)
    order by due_at, id limit coalesce(page, greatest(concurrency - busy, 1))
  ) as delivery, ${WITH_MESSAGE}
  union all
  select id, view, null, null, null, null, null, null, null, null, null, null, null, null, null from asked`;

/** Deliveries that a lane is already dealing with. */
export function omitted(lane: HeldLane): string[] {
  return [...lane.inFlight.keys(), ...lane.setAside.keys()];
}

/** An endpoint that has been deleted is left out. */
export async function readLanes(ctx: Context, lanes: HeldLane[]): Promise<Map<string, View>> {
  if (lanes.length === 0) return new Map();
  const asked = lanes.map((lane) => ({
    id: lane.endpointId,
    page: lane.lastTurn === 'cleared' ? CLEARING_PAGE : null,
    busy: lane.inFlight.size,
    omit: omitted(lane),
  }));
  type Row = ReadDelivery & { endpointId: string; view: Omit<View, 'pending' | 'whole'> | null };
  const rows = await ctx.db.directSql<Row>(READ_LANES, [JSON.stringify(asked), new Date(ctx.clock.now())]);

  const views = new Map<string, View>();
  for (const { endpointId, view } of rows) if (view) views.set(endpointId, { ...view, pending: [], whole: false });
  for (const row of rows) if (!row.view) views.get(row.endpointId)?.pending.push(row);
  for (const { id, busy } of asked) {
    const view = views.get(id);
    if (view) view.whole = view.pending.length < concurrencyOf(view) - busy;
  }
  return views;
}
