import type { Database } from '@/lib/db/database';
import { type DeliveryFilter, idRange } from '@/lib/deliveries/filter';
import { judge } from '@/lib/deliveries/judge';
import { mergeEndpoints, type Order, rangesFor } from '@/lib/deliveries/merge-endpoints';
import type { Count } from '@/lib/insights/count';

export const MISSED_STATUSES = ['dead', 'skipped', 'dropped'] as const;

/** A message is recovered if a delivery of it passes this, and its latest is dead, skipped or dropped. */
export type MissedFilter = Pick<DeliveryFilter, 'after' | 'before' | 'eventTypes' | 'results' | 'text'> & {
  statuses?: (typeof MISSED_STATUSES)[number][];
};

/**
 * Whether the message of delivery `d` is still missed at its endpoint, and not yet sent by the recovery in `parameter`.
 * The endpoint is compared inside the aggregate, so that the index on messages is the only one that can serve.
 */
export const stillMissedSql = (parameter: string): string => `
  d.kind = 'message' and (
    select bool_or(o.status in ('pending', 'succeeded') or o.had_arrived or o.recovery_id = ${parameter}::text) filter (where o.endpoint_id = d.endpoint_id) is not true
    from teslim.delivery o where o.message_id = d.message_id
  ) and (select m.payload is not null from teslim.message m where m.app_id = d.app_id and m.id = d.message_id)`;

/** Whether an endpoint has a dead, skipped or dropped delivery past an id. Both are SQL expressions. */
export const hasFailuresSql = (endpointId: string, pastId: string): string => `exists (
  select from unnest('{${MISSED_STATUSES.join()}}'::teslim.delivery_status[]) v, lateral (
    select from teslim.delivery d where d.endpoint_id = any(array[${endpointId}]) and d.status = v and d.id > ${pastId}
    order by d.endpoint_id, d.id limit 1
  ) failed
)`;

type Stretch = { order: Order; limit: number; cursor?: string };

/** A delivery for each missed message, and the last delivery looked at, unless there is no other. */
export type Missed = { ids: string[]; stoppedAt: string | null };

/** Looks at `limit` of an endpoint's failed deliveries. An ascending look may go on from a `cursor`. */
export async function findMissed(
  db: Database,
  endpointId: string,
  missed: MissedFilter,
  stretch: Stretch,
): Promise<Missed> {
  const { order, limit, cursor } = stretch;
  const filter = { ...missed, statuses: missed.statuses?.length ? missed.statuses : [...MISSED_STATUSES] };
  const { from, to } = idRange('dlv', filter);
  const ids = await mergeEndpoints(db, [endpointId], rangesFor(filter), { from: cursor || from, to, order, limit });
  const verdicts = await judge(db, ids, order, filter, { sql: stillMissedSql('$3'), values: [null] });
  const seen = verdicts.filter(({ matches }) => matches !== null);
  const byMessage = new Map(seen.filter(({ matches }) => matches).map(({ messageId, id }) => [messageId, id]));
  const stoppedAt = seen.length < verdicts.length ? seen.at(-1)?.id : ids[limit - 1];
  return { ids: [...byMessage.values()], stoppedAt: stoppedAt ?? null };
}

/** Counts among the newest `limit` failed deliveries. */
export async function countMissed(
  db: Database,
  endpointId: string,
  filter: MissedFilter,
  limit = 20_000,
): Promise<Count> {
  const { ids, stoppedAt } = await findMissed(db, endpointId, filter, { order: 'desc', limit });
  return { count: ids.length, exact: stoppedAt === null };
}
