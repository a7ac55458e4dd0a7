import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { appIdsOf, inShard } from '@/lib/base/db/shards';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { DueDelivery } from '@/lib/engine/send/attempt';
import { type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { placeInLineSql } from '@/lib/engine/state/lines';
import { laneSql } from '@/lib/engine/state/lock';
import { ALL_PRIORITIES, followersSql, headsSql, inRange } from '@/lib/engine/state/ranges';
import { TRACKS } from '@/policy/delivery';
import type { Health } from '@/policy/health';
import type { Pace, RecentSends } from '@/policy/pace';
import type { Instant } from '@/policy/time';
import type { HeldLane } from './held-lane';
import { withTraces } from './with-traces';

/** A pending delivery. Its payload comes with it only if it is small and likely to go at once. */
export type ReadDelivery = DueDelivery & { publishedAt: Instant; bytes: number; payload: string | null };

export type View = Pace & {
  format: BodyFormat;
  sealed: string;
  policy: PolicyRef;
  health: Health;
  recentSends: RecentSends;
  hasFollowers: boolean;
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

/** The columns of a `ReadDelivery` but its payload and place, from a delivery `d` and its `message`. Its id is still packed. */
export const DELIVERY_COLUMNS = `
  d.id, d.message_id as "messageId", d.kind, d.event_type as "eventType", d.track, d.priority,
  d.attempt_count as "attemptCount", d.attempts_before as "attemptsBefore",
  d.reason, ${millisecondsOf('d.created_at')} as "createdAt",
  ${millisecondsOf('d.due_at')} as "dueAt", ${millisecondsOf('message.created_at')} as "publishedAt",
  coalesce(octet_length(message.payload), 0) as bytes`;

export const withMessageSql = (appIds: string): string => `lateral (
  select created_at, payload from teslim.message where app_id = d.app_id and id = d.message_id and ${inShard(appIds)} limit 1
) as message`;

// One look in a small index spares most lanes two thirds of their ranges.
const PRIORITIES_IN_USE = `coalesce((
  select ${ALL_PRIORITIES} from teslim.pending_delivery d
  where ${inRange('d', 'asked.id', 'ranked')} and d.priority <> 'normal' and d.due_at >= to_timestamp("readFrom" / 1000)
    and ${inShard('$3')}
  order by d.due_at limit 1), '{normal}')`;

const HEADS = headsSql({
  appIds: '$3',
  endpointId: 'asked.id',
  tracks: TRACKS,
  priorities: 'asked.priorities',
  where: 'd.due_at >= read_from and d.id <> all(omit)',
  // The first of a line may have to wait for a request with its key, so it must not use up the page.
  limit: 'coalesce(page, case when ordered then concurrency else greatest(concurrency - busy, 1) end)',
});

// The earliest is enough to hold `readFrom` back for all of them, and to tell that they are late or are to be skipped.
const FOLLOWERS = followersSql({
  appIds: '$3',
  endpointId: 'asked.id',
  where: 'd.due_at >= read_from and d.id <> all(omit)',
  limit: 'coalesce(page, 1)',
});

const AND_FOLLOWERS = `
  union all
  select asked.id, null, ${DELIVERY_COLUMNS}, ${placeInLineSql('$3')}, null from asked, ${FOLLOWERS}, ${withMessageSql('$3')} where has_followers`;

// One statement, so that health and deliveries are seen as of one moment. Each track and priority gives as many as could
// be sent, due or not: the first that is not due tells the lane when to wake.
// An endpoint's own columns come once, on a row without a delivery.
const readSql = (withLines: boolean): string => `
  with asked as materialized (
    select asked.*, to_timestamp("readFrom" / 1000) as read_from, ${PRIORITIES_IN_USE} as priorities, lane.state,
      endpoint.ordered, lane.has_followers, endpoint.max_concurrency as concurrency, json_build_object(
        'format', endpoint.format, 'sealed', endpoint.sealed, 'ordered', endpoint.ordered, 'hasFollowers', lane.has_followers,
        'maxConcurrency', endpoint.max_concurrency, 'throttleRate', coalesce(endpoint.throttle_rate, app.throttle_rate),
        'health', lane.health, 'recentSends', lane.recent_sends, 'policy', ${policyRefSql('app', 'endpoint')}) as view
    from json_to_recordset($1::json) as asked("appId" text, id text, page int, busy int, "readFrom" float8, omit uuid[]),
      ${laneSql('asked."appId"', 'asked.id', '$3')}
  )
  select asked.id as "endpointId", null::json as view, ${DELIVERY_COLUMNS}, ${withLines ? `case when ordered then ${placeInLineSql('$3')} end as place,` : ''}
    case when state in ('healthy', 'failing') and page is null and due_at <= $2 and d.track <> 'unplaced'
      and octet_length(message.payload) <= ${INLINE_PAYLOAD_BYTES} then message.payload end as payload
  from asked, ${HEADS}, ${withMessageSql('$3')}
  ${withLines ? AND_FOLLOWERS : ''}
  union all
  select id, view, ${withLines ? 'null,' : ''} null, null, null, null, null, null, null, null, null, null, null, null, null, null from asked`;

// The part for lines adds a tenth to a small read even where it finds nothing, so only lanes that have them get it.
const [READ_LANES, READ_LANES_WITH_LINES] = [readSql(false), readSql(true)];

const hasLines = (view: Pick<View, 'ordered' | 'hasFollowers'>): boolean => view.ordered || view.hasFollowers;

/** Deliveries that a lane is already dealing with. */
export function omitted(lane: HeldLane): string[] {
  return [...lane.inFlight.keys(), ...lane.setAside.keys()];
}

/**
 * Reads lanes of one shard. A deleted endpoint is left out. Each lane's `readFrom` moves up to its earliest delivery, so that the next
 * read does not pass the finished ones again: their index entries stay for as long as any session holds an older snapshot.
 * A row that commits behind it comes with a wake, which moves it back.
 */
export async function readLanes(ctx: Context, lanes: HeldLane[]): Promise<Map<string, View>> {
  if (lanes.length === 0) return new Map();
  const now = ctx.clock.now();
  const asked = lanes.map((lane) => ({
    appId: lane.appId,
    id: lane.endpointId,
    page: lane.lastTurn === 'cleared' ? CLEARING_PAGE : null,
    busy: lane.inFlight.size,
    readFrom: Math.min(lane.readFrom, now),
    omit: packIds('dlv', omitted(lane)),
  }));
  for (const lane of lanes) {
    if (lane.setAside.size === 0)
      lane.readFrom = Math.min(now, ...[...lane.inFlight.values()].map(({ dueAt }) => dueAt));
  }
  type Row = ReadDelivery & { endpointId: string; view: Omit<View, 'pending' | 'whole'> | null };
  // All of them, so that Citus refuses a round whose shard has been split, and does not read one half.
  const appIds = appIdsOf(lanes);
  const read = (query: string, some: typeof asked): Promise<Row[]> =>
    ctx.db.directSql<Row>(...withTraces(ctx, lanes, query, [JSON.stringify(some), new Date(now), appIds]));
  const withLines = lanes.some((lane) => lane.hasLines);
  let rows = await read(withLines ? READ_LANES_WITH_LINES : READ_LANES, asked);
  if (!withLines && rows.some(({ view }) => view && hasLines(view))) {
    const again = new Set(rows.flatMap(({ endpointId, view }) => (view && hasLines(view) ? endpointId : [])));
    const lined = await read(
      READ_LANES_WITH_LINES,
      asked.filter(({ id }) => again.has(id)),
    );
    rows = [...rows.filter(({ endpointId }) => !again.has(endpointId)), ...lined];
  }

  const views = new Map<string, View>();
  for (const { endpointId, view } of rows)
    if (view) views.set(endpointId, Object.assign(view, { pending: [], whole: false }));
  for (const row of rows)
    if (!row.view) views.get(row.endpointId)?.pending.push(Object.assign(row, { id: spellId('dlv', row.id) }));
  for (const [index, lane] of lanes.entries()) {
    const view = views.get(lane.endpointId);
    if (!view) continue;
    lane.hasLines = hasLines(view);
    view.whole = view.pending.length < view.maxConcurrency - (asked[index]?.busy ?? 0);
    for (const { dueAt } of view.pending) lane.readFrom = Math.min(lane.readFrom, dueAt);
  }
  return views;
}
