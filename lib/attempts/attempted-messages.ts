import type { Scope } from '@/lib/access/scope';
import type { Page, PageRequest } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { type DescribedDelivery, describeDeliveries } from '@/lib/deliveries/describe';
import { JUDGED_APPS } from '@/lib/deliveries/judge';
import { listDeliveryIds, type ListFilter } from '@/lib/deliveries/list';
import { isLatestSql } from '@/lib/deliveries/missed';
import { type ListedMessage, markErased } from '@/lib/messages/mark-erased';
import type { DeliveryStatus } from '@/policy/delivery';
import { SVIX_STATUS_SQL, SVIX_STATUSES } from './svix-status';

// By the number of a Svix status: which of our statuses can have it, so that an index narrows the scan.
const STATUSES: DeliveryStatus[][] = [
  ['succeeded'],
  ['pending'],
  ['dead', 'skipped', 'dropped'],
  ['pending'],
  ['dead'],
];

const LATEST_WITH_STATUS = `
  ($5::text is null or ${SVIX_STATUS_SQL} = $5) and ${isLatestSql(JUDGED_APPS)}`;

/** These messages by id. A list without content does not fetch payloads. */
export async function messagesById(
  ctx: Context,
  appId: string,
  ids: string[],
  withContent: boolean,
): Promise<Map<string, ListedMessage>> {
  const rows = await ctx.db.prisma.message.findMany({
    where: { appId, id: { in: ids } },
    omit: { payload: !withContent },
  });
  return new Map((await markErased(ctx, appId, rows)).map((row) => [row.id, row]));
}

/** The latest delivery of each message to an endpoint, newest first. `status` is the number of a Svix status. */
export async function listLatestDeliveries(
  ctx: Context,
  scope: Scope,
  { status, expanded, ...filter }: ListFilter & { status?: number; expanded: boolean },
  request: PageRequest,
): Promise<Page<DescribedDelivery>> {
  const statuses = status === undefined ? [] : STATUSES[status];
  const folded = !expanded && status !== undefined && status <= 2;
  const condition = {
    sql: LATEST_WITH_STATUS,
    values: [status === undefined || folded ? null : SVIX_STATUSES[status]],
  };
  const page = await listDeliveryIds(ctx, scope, { ...filter, statuses, condition }, request);
  return { ...page, data: await describeDeliveries(ctx, scope, page.data) };
}
