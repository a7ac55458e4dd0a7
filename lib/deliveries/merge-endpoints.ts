import type { Database } from '@/lib/base/db/database';
import { DeliveryStatus } from '@/lib/base/db/generated/enums';
import { byIndex } from '@/lib/base/db/planning';
import { type DeliveryFilter, expandResults, type IdRange, isWithin } from './filter';

export type Order = 'asc' | 'desc';

/** The indexes on (endpoint_id, something, id), each with its condition on a value `v`. */
const INDEXES = {
  status: 'd.status = v',
  type: 'd.event_type = v',
  result: `d.last_result = v and d.last_result <> '200'`,
  kind: `d.kind = v and d.kind <> 'message'`,
};

const VALUE_TYPES = { status: 'teslim.delivery_status', type: 'text', result: 'text', kind: 'teslim.delivery_kind' };

/** Some ranges of one index, which together hold every delivery that passes a filter. */
export type Ranges = { index: keyof typeof INDEXES; values: string[] };

/** The index that is likely to hold the least else. */
export function rangesFor({ statuses = [], kinds = [], eventTypes = [], ...filter }: DeliveryFilter): Ranges {
  const results = expandResults(filter.results);
  const of = (index: Ranges['index'], values: string[]): Ranges => ({ index, values: [...new Set(values)] });
  if (kinds.length > 0 && !kinds.includes('message')) return of('kind', kinds);
  if (statuses.length > 0 && !statuses.includes('succeeded')) return of('status', statuses);
  if (results.length > 0 && !results.includes('200')) return of('result', results);
  if (eventTypes.length > 0) return of('type', eventTypes);
  return of('status', statuses.length > 0 ? statuses : Object.values(DeliveryStatus));
}

// `any(array[e])` hides from the planner that the endpoint is one, so only the wanted index gives the order. With a plain
// equality it walks the primary key wherever endpoints are few, and through the whole table for a value that has no rows.
const mergeSql = (index: Ranges['index'], order: Order): string => `
  select found.id from unnest($1::text[]) e, unnest($2::text[]::${VALUE_TYPES[index]}[]) v, lateral (
    select d.id from teslim.delivery d
    where d.endpoint_id = any(array[e]) and ${INDEXES[index]} and d.id > $3 and d.id < $4
    order by d.endpoint_id ${order}, d.id ${order} limit $5
  ) found
  order by found.id ${order} limit $5`;

/** The first `limit` ids of the ranges at these endpoints. Its cost does not depend on how many deliveries there are. */
export async function mergeEndpoints(
  db: Database,
  endpointIds: string[],
  { index, values }: Ranges,
  { from, to, order, limit }: IdRange & { order: Order; limit: number },
): Promise<string[]> {
  const rows = await byIndex(db)<{ id: string }>(mergeSql(index, order), [endpointIds, values, from, to, limit]);
  return rows.map(({ id }) => id);
}

/** The first `limit` ids, at these endpoints, among which are all that pass the filter. */
export async function candidatesFor(
  db: Database,
  endpointIds: string[],
  filter: DeliveryFilter,
  stretch: IdRange & { order: Order; limit: number },
): Promise<string[]> {
  if (!filter.messageIds) return mergeEndpoints(db, endpointIds, rangesFor(filter), stretch);
  // A message has few deliveries. Given the range and the order too, the planner might walk the primary key for them.
  const where = { messageId: { in: filter.messageIds } };
  const rows = await db.prisma.delivery.findMany({ where, select: { id: true, endpointId: true } });
  const ids = rows
    .filter((row) => endpointIds.includes(row.endpointId) && isWithin(stretch, row.id))
    .map(({ id }) => id)
    .sort();
  return (stretch.order === 'asc' ? ids : ids.reverse()).slice(0, stretch.limit);
}
