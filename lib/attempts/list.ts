import type { Attempt, Delivery } from '@/lib/base/db/generated/client';
import type { Page, PageRequest } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { scanPage, type Verdict } from '@/lib/base/db/scan';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type DeliveryFilter, encodeFilter, filterSql, idRange, MATCHES } from '@/lib/deliveries/filter';
import { deliveriesOfMessages, endpointIdsOf } from '@/lib/deliveries/find';
import type { Order } from '@/lib/deliveries/merge-endpoints';

export type ListedAttempt = Attempt & { delivery: Delivery };

/** Whose attempts: an endpoint's, a message's, or those of a message at an endpoint. */
export type AttemptSource =
  | { appId: string; endpointId: string; messageId?: undefined }
  | { appId: string; endpointId?: string; messageId: string };

export type AttemptFilter = Pick<DeliveryFilter, 'after' | 'before' | 'eventTypes' | 'channel' | 'tag'> & {
  /** Which outcomes pass. Undefined admits both. */
  succeeded?: boolean[];
  /** 500 for 5xx, and 0 for no status. */
  statusClass?: number;
};

const lookSql = (column: 'endpoint_id' | 'delivery_id', order: Order): string => `
  select a.id, a.delivery_id as "deliveryId",
    ($6::boolean[] is null or a.succeeded = any($6)) and ($7::int is null or coalesce(a.status_code, 0) / 100 * 100 = $7)
      and (select ${MATCHES} from teslim.delivery d where d.id = a.delivery_id) as matches
  from ${filterSql('$5')}, unnest($1::text[]) owner, lateral (
    select * from teslim.attempt where ${column} = owner and id > $2 and id < $3 order by id ${order} limit $4
  ) a
  order by a.id ${order} limit $4`;

async function deliveryIdsOf(ctx: Context, appId: string, messageId: string, endpointId?: string): Promise<string[]> {
  const wanted = endpointId ? [endpointId] : await endpointIdsOf(ctx, appId);
  const deliveries = await deliveriesOfMessages(ctx.db.prisma, appId, [messageId]);
  return deliveries.filter((delivery) => wanted.includes(delivery.endpointId)).map(({ id }) => id);
}

/** Newest first. */
export async function listAttempts(
  ctx: Context,
  { appId, endpointId, messageId }: AttemptSource,
  filter: AttemptFilter,
  request: PageRequest,
): Promise<Page<ListedAttempt>> {
  const owners = messageId ? await deliveryIdsOf(ctx, appId, messageId, endpointId) : [endpointId];
  const deliveryIds = new Map<string, string>();
  const page = await scanPage(request, idRange('atmpt', filter), async ({ from, to, order, limit }) => {
    const values = [owners, from, to, limit, encodeFilter(filter), filter.succeeded, filter.statusClass];
    const text = lookSql(messageId ? 'delivery_id' : 'endpoint_id', order);
    const verdicts = await byIndex(ctx.db)<Verdict & { deliveryId: string }>(text, values);
    for (const { id, deliveryId } of verdicts) deliveryIds.set(id, deliveryId);
    return verdicts;
  });
  const data = await ctx.db.prisma.attempt.findMany({
    where: { deliveryId: { in: page.data.flatMap((id) => deliveryIds.get(id) ?? []) }, id: { in: page.data } },
    include: { delivery: true },
    orderBy: { id: 'desc' },
  });
  return { ...page, data };
}

export async function findAttempt(
  ctx: Context,
  message: { appId: string; id: string },
  id: string,
): Promise<ListedAttempt> {
  const deliveryId = { in: await deliveryIdsOf(ctx, message.appId, message.id) };
  const attempt = await ctx.db.prisma.attempt.findFirst({ where: { deliveryId, id }, include: { delivery: true } });
  if (!attempt) throw new Refusal('no-attempt', { id });
  return attempt;
}
