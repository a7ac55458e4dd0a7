import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import type { Verdict } from '@/lib/base/db/scan';
import { packIds, spellId } from '@/lib/base/ids';
import { type DeliveryFilter, encodeFilter, filterSql, MATCHES } from './filter';
import type { Order } from './merge-endpoints';
import type { Delivery } from './read-rows';
import { searchDeliveries } from './search';

/** Something more to ask of the delivery `d`: constant SQL, in which `$4` onwards are the values. */
export type Condition = { sql: string; values: unknown[] };

export type Judged = Verdict & Pick<Delivery, 'appId' | 'endpointId' | 'messageId' | 'kind' | 'eventType'>;

const judgeSql = (order: Order, condition: string): string => `
  select d.id, d.app_id as "appId", d.endpoint_id as "endpointId", d.message_id as "messageId", d.kind,
    d.event_type as "eventType", ${MATCHES} and (${condition}) is true as matches
  from ${filterSql('$3')}, teslim.delivery d where d.app_id = $1 and d.id = any($2::uuid[]) order by d.id ${order}`;

/** Says of each of these deliveries, in order, whether it passes the filter. A search may stop before the last. */
export async function judge(
  db: Database,
  appId: string,
  ids: string[],
  order: Order,
  filter: DeliveryFilter,
  condition: Condition = { sql: 'true', values: [] },
): Promise<Judged[]> {
  if (ids.length === 0) return [];
  const values = [appId, packIds('dlv', ids), encodeFilter(filter), ...condition.values];
  const rows = await byIndex(db)<Judged>(judgeSql(order, condition.sql), values);
  for (const row of rows) row.id = spellId('dlv', row.id);
  const { text, skipsNotices } = filter;
  if (!text) return rows;
  const passing = rows.filter(({ matches }) => matches);
  const found = await searchDeliveries(db, passing, { text, skipsNotices });
  return rows.map((row) => (row.matches ? { ...row, matches: found.get(row.id) ?? null } : row));
}
