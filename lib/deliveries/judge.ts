import { firstById } from '@/lib/base/db/across-shards';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import type { Verdict } from '@/lib/base/db/scan';
import { appIdOf, byShard, inShard } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import { type CallerFilter, encodeFilter, filterSql, matchesSql } from './filter';
import type { Order } from './merge-endpoints';
import type { Delivery } from './read-rows';
import { searchDeliveries } from './search';
import { searchResponses } from './search-responses';

/** The `appIds` of a `Condition`'s subqueries. */
export const JUDGED_APPS = '$4';

/** Something more to ask of the delivery `d`: constant SQL, in which `$5` onwards are the values. */
export type Condition = { sql: string; values: unknown[] };

export type DeliveryKey = Pick<Delivery, 'appId' | 'id'>;

export type Judged = Verdict &
  Pick<Delivery, 'appId' | 'endpointId' | 'messageId' | 'kind' | 'eventType' | 'attemptCount'>;

const judgeSql = (condition: string): string => `
  select d.id, d.app_id as "appId", d.endpoint_id as "endpointId", d.message_id as "messageId", d.kind,
    d.event_type as "eventType", d.attempt_count as "attemptCount", ${matchesSql(JUDGED_APPS)} and (${condition}) is true as matches
  from ${filterSql('$3')}, unnest($1::text[], $2::uuid[]) as wanted(app_id, id), lateral (
    select * from teslim.delivery where app_id = wanted.app_id and id = wanted.id and ${inShard(JUDGED_APPS)} limit 1
  ) as d`;

/** Asks more of the rows that match so far. One that the search has no word on was not looked at. */
export async function narrow(
  rows: Judged[],
  search: (passing: Judged[]) => Promise<Map<string, boolean | null>>,
): Promise<Judged[]> {
  const passing = rows.filter(({ matches }) => matches);
  if (passing.length === 0) return rows;
  const found = await search(passing);
  return rows.map((row) => (row.matches ? { ...row, matches: found.get(row.id) ?? null } : row));
}

/** Says of each of these deliveries, in order, whether it passes the filter. A search may stop before the last. */
export async function judgeAcross(
  db: Database,
  keys: DeliveryKey[],
  order: Order,
  filter: CallerFilter,
  condition: Condition = { sql: 'true', values: [] },
): Promise<Judged[]> {
  let rows = await byShard(db, keys, appIdOf, (own, appIds) => {
    const columns = [own.map(appIdOf), own.map(({ id }) => packId('dlv', id))];
    const values = [...columns, encodeFilter(filter), appIds, ...condition.values];
    return byIndex(db)<Judged>(judgeSql(condition.sql), values);
  });
  rows = firstById(rows, { order, take: rows.length });
  for (const row of rows) row.id = spellId('dlv', row.id);
  const { text, responseText, readOnlyView: view } = filter;
  if (text) rows = await narrow(rows, (passing) => searchDeliveries(db, passing, text, view));
  if (responseText) rows = await narrow(rows, (passing) => searchResponses(db, passing, responseText, view));
  return rows;
}

/** The same in one application. */
export function judge(
  db: Database,
  appId: string,
  ids: string[],
  order: Order,
  filter: CallerFilter,
  condition?: Condition,
): Promise<Judged[]> {
  return judgeAcross(
    db,
    ids.map((id) => ({ appId, id })),
    order,
    filter,
    condition,
  );
}
