import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { idRange } from '@/lib/deliveries/filter';
import { endpointIdsOf } from '@/lib/deliveries/find';
import { mergeEndpoints, type Ranges } from '@/lib/deliveries/merge-endpoints';

export type Decision = {
  deliveryId: string;
  hook: string;
  decision: 'allow' | 'deny';
  source: 'receiver' | 'failMode';
  result: string | null;
  unreadable: boolean;
  durationMs: number | null;
  at: Date;
};

const READ = `
  select d.id as "deliveryId", d.event_type as hook, d.last_result as result, d.created_at as at,
    m.hook_answer->>'decision' as decision, m.hook_answer->>'source' as source,
    a.duration_ms as "durationMs", a.error is not distinct from 'unreadable' as unreadable
  from teslim.delivery d join teslim.message m on m.app_id = d.app_id and m.id = d.message_id
  left join lateral (select * from teslim.attempt where delivery_id = d.id order by id desc limit 1) a on true
  where d.id = any($1) and d.kind = 'hook' order by d.id desc`;

/** What callers of an application's hooks, or of the one named, were told. Newest first. */
export async function listDecisions(
  ctx: Context,
  scope: Scope,
  { hook, ...page }: PageRequest & { hook?: string },
): Promise<Page<Decision>> {
  const endpointIds = await endpointIdsOf(ctx, scope.app.id);
  const { from, to } = idRange('dlv', {});
  const ranges: Ranges = hook ? { index: 'type', values: [hook] } : { index: 'kind', values: ['hook'] };
  const ids = await readPage(page, String, ({ order, past, take }) =>
    mergeEndpoints(ctx.db, endpointIds, ranges, { from: past.gt ?? from, to: past.lt ?? to, order, limit: take }),
  );
  return { ...ids, data: await ctx.db.sql<Decision>(READ, [ids.data]) };
}
