import { byIndex } from '@/lib/db/by-index';
import type { Database } from '@/lib/db/database';
import type { Verdict } from '@/lib/db/scan';
import { type DeliveryFilter, encodeFilter, filterSql, MATCHES } from './filter';
import type { Order } from './merge-endpoints';

/** Something more to ask of the delivery `d`: constant SQL, in which `$3` onwards are the values. */
export type Condition = { sql: string; values: unknown[] };

// How much payload one look may search. `octet_length` reads a payload's header alone.
const SEARCH_BYTES = 16 * 1024 * 1024;

const judgeSql = (order: Order, condition: string): string => `
  select d.id, d.message_id as "messageId",
    case when coalesce(sum(size.bytes) over earlier, 0) < ${SEARCH_BYTES} then ${MATCHES} and (${condition}) is true end as matches
  from ${filterSql('$2')}, teslim.delivery d
  left join lateral (
    select octet_length(m.payload) as bytes from teslim.message m
    where f.text is not null and m.app_id = d.app_id and m.id = d.message_id limit 1
  ) size on true
  where d.id = any($1::text[])
  window earlier as (order by d.id ${order} rows between unbounded preceding and 1 preceding)
  order by d.id ${order}`;

/** Says of each of these deliveries, in order, whether it passes the filter. */
export async function judge(
  db: Database,
  ids: string[],
  order: Order,
  filter: DeliveryFilter,
  condition: Condition = { sql: 'true', values: [] },
): Promise<(Verdict & { messageId: string })[]> {
  return ids.length === 0
    ? []
    : byIndex(db)(judgeSql(order, condition.sql), [ids, encodeFilter(filter), ...condition.values]);
}
