import type { Database } from '@/lib/base/db/database';
import { DeliveryStatus } from '@/lib/base/db/generated/enums';
import { byIndex } from '@/lib/base/db/planning';
import { spellId } from '@/lib/base/ids';
import { inRange } from '@/lib/engine/state/ranges';
import { type DeliveryFilter, expandResults, type IdRange, isWithin, packRange } from './filter';
import { deliveriesOfMessages } from './read-rows';

export type Order = 'asc' | 'desc';

const inBoth = (condition: string): { pending: string; finished: string } => ({
  pending: condition,
  finished: condition,
});

/** The indexes that give the deliveries of an endpoint `e` by id, each with its condition on a value `v`. */
const INDEXES = {
  status: {
    pending: `${inRange('d', 'e', 'list')} and v = 'pending'`,
    finished: `${inRange('d', 'e', 'list')} and d.status = v::teslim.delivery_status`,
  },
  type: inBoth(inRange('d', 'e', { column: 'event_type', value: 'v' })),
  result: inBoth(`${inRange('d', 'e', { column: 'last_result', value: 'v' })} and d.last_result <> '200'`),
  kind: inBoth(`${inRange('d', 'e', 'kind')} and d.kind = v::teslim.delivery_kind and d.kind <> 'message'`),
  hook: inBoth(`${inRange('d', 'e', 'hook')} and d.kind = 'hook' and d.event_type = v`),
};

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

const firstOfSql = (table: 'pending' | 'finished', index: Ranges['index'], order: Order): string => `(
  select d.id from teslim.${table}_delivery d where ${INDEXES[index][table]} and d.id > $3 and d.id < $4
  order by d.id ${order} limit $5)`;

const mergeSql = (index: Ranges['index'], order: Order): string => `
  select found.id from unnest($1::text[]) e, unnest($2::text[]) v,
    lateral (${firstOfSql('pending', index, order)} union all ${firstOfSql('finished', index, order)}) found
  order by found.id ${order} limit $5`;

/** The first `limit` ids of the ranges at these endpoints. Its cost does not depend on how many deliveries there are. */
export async function mergeEndpoints(
  db: Database,
  endpointIds: string[],
  { index, values }: Ranges,
  { order, limit, ...range }: IdRange & { order: Order; limit: number },
): Promise<string[]> {
  const rows = await byIndex(db)<{ id: string }>(mergeSql(index, order), [
    endpointIds,
    values,
    ...packRange('dlv', range),
    limit,
  ]);
  return rows.map(({ id }) => spellId('dlv', id));
}

/** The first `limit` ids, at these endpoints, among which are all that pass the filter. */
export async function candidatesFor(
  db: Database,
  appId: string,
  endpointIds: string[],
  filter: DeliveryFilter,
  stretch: IdRange & { order: Order; limit: number },
): Promise<string[]> {
  if (!filter.messageIds) return mergeEndpoints(db, endpointIds, rangesFor(filter), stretch);
  const rows = await deliveriesOfMessages(db.sql, appId, filter.messageIds);
  const ids = rows
    .filter((row) => endpointIds.includes(row.endpointId) && isWithin(stretch, row.id))
    .map(({ id }) => id);
  return (stretch.order === 'asc' ? ids : ids.reverse()).slice(0, stretch.limit);
}
