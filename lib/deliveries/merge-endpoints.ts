import { firstById } from '@/lib/base/db/across-shards';
import type { Database } from '@/lib/base/db/database';
import { DeliveryStatus } from '@/lib/base/db/generated/enums';
import { byIndex } from '@/lib/base/db/planning';
import { appIdOf, byShard, inShard } from '@/lib/base/db/shards';
import { spellId } from '@/lib/base/ids';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { type DeliveryFilter, expandResults, type IdRange, isWithin, packRange } from './filter';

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
  select d.id from teslim.${table}_delivery d where ${INDEXES[index][table]} and d.id > $3 and d.id < $4 and ${inShard('$7')}
  order by d.id ${order} limit $6)`;

const mergeSql = (index: Ranges['index'], order: Order): string => `
  select found.id, e as "endpointId" from unnest($1::text[]) e, unnest($2::text[]) v,
    lateral (${firstOfSql('pending', index, order)} union all ${firstOfSql('finished', index, order)}) found
  order by found.id ${order} limit $5`;

type Stretch = IdRange & { order: Order; limit: number };
type Found = { id: string; endpointId: string };

// What one application can have. Up to here, reading `limit` rows from every range costs little.
const FEW_ENDPOINTS = 100;
const MOST_RANGES = FEW_ENDPOINTS * 100;

const FIND_BY_MESSAGE = `
  select id, endpoint_id as "endpointId" from teslim.delivery where message_id = any($1::text[]) and ${inShard('$2')}`;

const spelt = (rows: Found[]): Found[] => rows.map((row) => ({ ...row, id: spellId('dlv', row.id) }));

async function merge(
  db: Database,
  endpoints: EndpointKey[],
  { index, values }: Ranges,
  stretch: Stretch,
): Promise<Found[]> {
  const { order, limit } = stretch;
  async function read(range: IdRange, perRange: number): Promise<Found[]> {
    const parameters = [values, ...packRange('dlv', range), limit, perRange];
    const rows = await byShard(db, endpoints, appIdOf, (own, appIds) =>
      byIndex(db)<Found>(mergeSql(index, order), [own.map(({ id }) => id), ...parameters, appIds]),
    );
    return spelt(firstById(rows, { order, take: limit }));
  }
  if (endpoints.length <= FEW_ENDPOINTS) return read(stretch, limit);

  // A few rows of each range show how far the first `limit` can reach at most. Reading only so far, both steps take
  // about `limit` × √endpoints rows, where one would take `limit` × endpoints.
  const farthest = (await read(stretch, Math.ceil(limit / Math.sqrt(endpoints.length))))[limit - 1];
  if (!farthest) return read(stretch, limit);
  const nearer = await read({ ...stretch, [order === 'asc' ? 'to' : 'from']: farthest.id }, limit);
  return [...nearer, farthest].slice(0, limit);
}

/** The first `limit` ids of the ranges at these endpoints. Its cost does not depend on how many deliveries there are. */
export async function mergeEndpoints(
  db: Database,
  endpoints: EndpointKey[],
  ranges: Ranges,
  stretch: Stretch,
): Promise<string[]> {
  return (await merge(db, endpoints, ranges, stretch)).map(({ id }) => id);
}

/** The first `limit` deliveries, at these endpoints, among which are all that pass the filter. */
export async function candidatesAt(
  db: Database,
  endpoints: EndpointKey[],
  filter: DeliveryFilter,
  stretch: Stretch,
): Promise<{ appId: string; id: string }[]> {
  const appIds = new Map(endpoints.map(({ id, appId }) => [id, appId]));
  const keysOf = (found: Found[]): { appId: string; id: string }[] =>
    found.flatMap(({ id, endpointId }) => {
      const appId = appIds.get(endpointId);
      return appId && isWithin(stretch, id) ? { appId, id } : [];
    });
  if (filter.messageIds) {
    const rows = await byShard(db, endpoints, appIdOf, (_, own) =>
      byIndex(db)<Found>(FIND_BY_MESSAGE, [filter.messageIds, own]),
    );
    return firstById(keysOf(spelt(rows)), { order: stretch.order, take: stretch.limit });
  }
  const best = rangesFor(filter);
  // A class of codes is a hundred ranges at each endpoint.
  const tooMany = endpoints.length > FEW_ENDPOINTS && endpoints.length * best.values.length > MOST_RANGES;
  return keysOf(await merge(db, endpoints, tooMany ? rangesFor({ statuses: filter.statuses }) : best, stretch));
}

/** The same in one application, as ids. */
export async function candidatesFor(
  db: Database,
  appId: string,
  endpointIds: string[],
  filter: DeliveryFilter,
  stretch: Stretch,
): Promise<string[]> {
  const endpoints = endpointIds.map((id) => ({ appId, id }));
  return (await candidatesAt(db, endpoints, filter, stretch)).map(({ id }) => id);
}
