import type { Page, PageRequest } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { scanPage, type Verdict } from '@/lib/base/db/scan';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { packIds, spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { type DeliveryFilter, encodeFilter, filterSql, idRange, matchesSql, packRange } from '@/lib/deliveries/filter';
import { endpointIdsOf } from '@/lib/deliveries/find';
import type { Order } from '@/lib/deliveries/merge-endpoints';
import {
  type Attempt,
  deliveriesOfMessages,
  type Delivery,
  readAttempts,
  readDeliveries,
} from '@/lib/deliveries/read-rows';
import { inRange } from '@/lib/engine/state/ranges';
import { ATTEMPT_STATUS_SQL, type StatusText } from './svix-status';

export type ListedAttempt = Attempt & { delivery: Delivery };

/** Whose attempts: an endpoint's, a message's, or those of a message at an endpoint. */
export type AttemptSource =
  | { appId: string; endpointId: string; messageId?: undefined }
  | { appId: string; endpointId?: string; messageId: string };

export type AttemptFilter = Pick<DeliveryFilter, 'after' | 'before' | 'eventTypes' | 'channel' | 'tag'> & {
  status?: StatusText;
  /** 500 for 5xx, and 0 for no status. */
  statusClass?: number;
};

// Each owner is a delivery's id or an endpoint's.
const OWNERS = {
  delivery: 'a.app_id = $8 and a.delivery_id = owner::uuid',
  endpoint: `${inRange('a', 'owner', 'attempts')} and ${inShard(onlyApp('$8'))}`,
};

const lookSql = (owners: keyof typeof OWNERS, order: Order): string => `
  select a.id, a.delivery_id as "deliveryId",
    ($6::text is null or ${ATTEMPT_STATUS_SQL} = $6) and ($7::int is null or coalesce(a.status_code, 0) / 100 * 100 = $7)
      and (select ${matchesSql(onlyApp('$8'))} from teslim.delivery d where d.app_id = $8 and d.id = a.delivery_id) as matches
  from ${filterSql('$5')}, unnest($1::text[]) owner, lateral (
    select * from teslim.attempt a where ${OWNERS[owners]} and id > $2 and id < $3 order by id ${order} limit $4
  ) a
  order by a.id ${order} limit $4`;

async function deliveriesAt(ctx: Context, appId: string, messageId: string, endpointId?: string): Promise<Delivery[]> {
  const wanted = endpointId ? [endpointId] : await endpointIdsOf(ctx, appId);
  const deliveries = await deliveriesOfMessages(ctx.db.sql, appId, [messageId]);
  return deliveries.filter((delivery) => wanted.includes(delivery.endpointId));
}

/** Newest first. */
export async function listAttempts(
  ctx: Context,
  { appId, endpointId, messageId }: AttemptSource,
  filter: AttemptFilter,
  request: PageRequest,
): Promise<Page<ListedAttempt>> {
  const ofMessage = messageId ? await deliveriesAt(ctx, appId, messageId, endpointId) : null;
  const owners = ofMessage
    ? packIds(
        'dlv',
        ofMessage.map(({ id }) => id),
      )
    : [endpointId];
  const deliveryIds = new Map<string, string>();
  const page = await scanPage(request, idRange('atmpt', filter), async ({ order, limit, ...range }) => {
    const { status, statusClass } = filter;
    const values = [owners, ...packRange('atmpt', range), limit, encodeFilter(filter), status, statusClass, appId];
    const text = lookSql(ofMessage ? 'delivery' : 'endpoint', order);
    const verdicts = await byIndex(ctx.db)<Verdict & { deliveryId: string }>(text, values);
    return verdicts.map(({ id: packed, deliveryId, matches }) => {
      const id = spellId('atmpt', packed);
      if (matches) deliveryIds.set(id, spellId('dlv', deliveryId));
      return { id, matches };
    });
  });
  const deliveries = await readDeliveries(
    ctx.db.sql,
    appId,
    page.data.flatMap((id) => deliveryIds.get(id) ?? []),
  );
  return { ...page, data: (await readAttempts(ctx.db.sql, deliveries, page.data)).reverse() };
}

export async function findAttempt(
  ctx: Context,
  message: { appId: string; id: string },
  id: string,
): Promise<ListedAttempt> {
  const [attempt] = await readAttempts(ctx.db.sql, await deliveriesAt(ctx, message.appId, message.id), [id]);
  if (!attempt) throw new Refusal('no-attempt', { id });
  return attempt;
}
