import type { Scope } from '@/lib/access/scope';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { describeCall, type HookCall } from '@/lib/deliveries/describe-hook-call';
import { idRange } from '@/lib/deliveries/filter';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { mergeEndpoints, type Ranges } from '@/lib/deliveries/merge-endpoints';
import type { Delivery } from '@/lib/deliveries/read-rows';
import type { HookAnswer } from '@/lib/engine/record/entry';
import { endpointKeys } from '@/lib/engine/state/lock';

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
  left join lateral (select * from teslim.attempt where app_id = $1 and delivery_id = d.id order by id desc limit 1) a on true
  where d.app_id = $1 and d.id = any($2::uuid[]) order by d.id desc`;

/** What callers of an application's hooks, or of the one named, were told. Newest first. */
export async function listDecisions(
  ctx: Context,
  scope: Scope,
  { hook, ...page }: PageRequest & { hook?: string },
): Promise<Page<Decision>> {
  const endpoints = endpointKeys(scope.app.id, await endpointIdsOf(ctx, scope.app.id));
  const all = idRange('dlv', {});
  const ids = await readPage(page, String, async ({ order, past, take: limit }) => {
    const [from, to] = [past.gt ?? all.from, past.lt ?? all.to];
    const ranges: Ranges = hook ? { index: 'hook', values: [hook] } : { index: 'kind', values: ['hook'] };
    return mergeEndpoints(ctx.db, endpoints, ranges, { from, to, order, limit });
  });
  const rows = await ctx.db.sql<Row>(READ, [scope.app.id, packIds('dlv', ids.data)]);
  const data = rows.map((row) => ({
    ...row,
    deliveryId: spellId('dlv', row.deliveryId),
    ...describeCall(row.answer, row),
  }));
  return { ...ids, data };
}
