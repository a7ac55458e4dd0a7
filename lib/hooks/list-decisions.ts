import type { Scope } from '@/lib/access/scope';
import type { Delivery } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { describeCall, type HookCall } from '@/lib/deliveries/describe-hook-call';
import { idRange } from '@/lib/deliveries/filter';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { mergeEndpoints, type Order } from '@/lib/deliveries/merge-endpoints';
import type { HookAnswer } from '@/lib/engine/record/entry';

type Logged = {
  deliveryId: string;
  hook: string;
  result: string | null;
  unreadable: boolean;
  durationMs: number | null;
  at: Date;
};

type Row = Logged & Pick<Delivery, 'status' | 'reason' | 'attemptCount'> & { answer: HookAnswer };

export type Decision = Logged & HookCall;

const READ = `
  select d.id as "deliveryId", d.event_type as hook, d.last_result as result, d.created_at as at,
    m.hook_answer as answer, d.status, d.reason, d.attempt_count as "attemptCount",
    a.duration_ms as "durationMs", a.error is not distinct from 'unreadable' as unreadable
  from teslim.delivery d join teslim.message m on m.app_id = d.app_id and m.id = d.message_id
  left join lateral (select * from teslim.attempt where delivery_id = d.id order by id desc limit 1) a on true
  where d.id = any($1) and d.kind = 'hook' order by d.id desc`;

// Shaped as the query of `mergeEndpoints` is, and for its reason.
const callsOfHookSql = (order: Order): string => `
  select found.id from unnest($1::text[]) e, lateral (
    select id from teslim.delivery
    where endpoint_id = any(array[e]) and kind = 'hook' and event_type = $2 and id > $3 and id < $4
    order by endpoint_id ${order}, id ${order} limit $5
  ) found
  order by found.id ${order} limit $5`;

/** What callers of an application's hooks, or of the one named, were told. Newest first. */
export async function listDecisions(
  ctx: Context,
  scope: Scope,
  { hook, ...page }: PageRequest & { hook?: string },
): Promise<Page<Decision>> {
  const endpointIds = await endpointIdsOf(ctx, scope.app.id);
  const all = idRange('dlv', {});
  const ids = await readPage(page, String, async ({ order, past, take: limit }) => {
    const [from, to] = [past.gt ?? all.from, past.lt ?? all.to];
    if (!hook)
      return mergeEndpoints(ctx.db, endpointIds, { index: 'kind', values: ['hook'] }, { from, to, order, limit });
    const calls = await byIndex(ctx.db)<{ id: string }>(callsOfHookSql(order), [endpointIds, hook, from, to, limit]);
    return calls.map(({ id }) => id);
  });
  const rows = await ctx.db.sql<Row>(READ, [ids.data]);
  return { ...ids, data: rows.map((row) => ({ ...row, ...describeCall(row.answer, row) })) };
}
