import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { PageRequest } from '@/lib/db/paging';
import { type ScannedPage, scanPage } from '@/lib/db/scan';
import { type DeliveryFilter, idRange } from './filter';
import { endpointIdsOf } from './find';
import { type Condition, judge } from './judge';
import { mergeEndpoints, rangesFor } from './merge-endpoints';

export type ListFilter = Omit<DeliveryFilter, 'text'> & {
  endpointId?: string;
  messageId?: string;
  /** Any id or, failing that, part of a payload. */
  search?: string;
  condition?: Condition;
};

const FIND_NAMED = `
  select id from teslim.delivery where app_id = $1 and id = any(array(
    select $3::text
    union all
    select delivery_id from teslim.attempt where endpoint_id = any($2::text[]) and id = $3
    union all
    select id from teslim.delivery where message_id = any(array(
      select $4::text union all select id from teslim.message where app_id = $1 and event_id = $5
    ))
  ))`;

/** The deliveries that `text` names, by their own id, an attempt's, their message's, or its eventId. */
async function findNamed(ctx: Context, scope: Scope, endpointIds: string[], text: string): Promise<string[]> {
  const id = text.replace(
    /^(\w+_)(\w+)$/,
    (_, prefix: string, ulid: string) => prefix.toLowerCase() + ulid.toUpperCase(),
  );
  const rows = await ctx.db.sql<{ id: string }>(FIND_NAMED, [scope.app.id, endpointIds, id, text.toLowerCase(), text]);
  return rows.map((row) => row.id);
}

/** The ids of an application's deliveries, newest first. */
export async function listDeliveryIds(
  ctx: Context,
  scope: Scope,
  { endpointId, messageId, search, condition, ...rest }: ListFilter,
  request: PageRequest,
): Promise<ScannedPage<string>> {
  const { prisma } = ctx.db;
  const all = await endpointIdsOf(ctx, scope.app.id);
  const searchedEndpoint = all.find((id) => id.toLowerCase() === search?.toLowerCase());
  const endpointIds = all.filter((id) => [endpointId, searchedEndpoint].every((wanted) => !wanted || wanted === id));

  const named = search && !searchedEndpoint ? await findNamed(ctx, scope, endpointIds, search) : [];
  const text = searchedEndpoint || named.length > 0 ? undefined : search;
  // A notice holds an endpoint's whole URL, which a search would give away letter by letter.
  const filter = { ...rest, text, skipsNotices: scope.readOnly && Boolean(text) };

  return scanPage(request, idRange('dlv', filter), async (stretch) => {
    const { from, to, order, limit } = stretch;
    let ids: string[];
    if (messageId || named.length > 0) {
      // A message has few deliveries. Given the range and the order too, the planner might walk the primary key for them.
      const id = named.length > 0 ? { in: named } : undefined;
      const rows = await prisma.delivery.findMany({ where: { messageId, id }, select: { id: true, endpointId: true } });
      ids = rows.flatMap((row) => (endpointIds.includes(row.endpointId) && row.id > from && row.id < to ? row.id : []));
    } else {
      ids = await mergeEndpoints(ctx.db, endpointIds, rangesFor(filter), stretch);
    }
    return (await judge(ctx.db, ids, order, filter, condition)).slice(0, limit);
  });
}
