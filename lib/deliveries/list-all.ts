import type { Caller } from '@/lib/access/caller';
import { scopeOf } from '@/lib/access/scope';
import { readVisible } from '@/lib/applications/read-visible';
import { isBackward, type PageRequest } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import type { ScannedPage } from '@/lib/base/db/scan';
import { appIdOf, byShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { type DescribedDelivery, describeDeliveries } from './describe';
import type { DeliveryKey } from './judge';
import { type ListFilter, listDeliveriesAt } from './list';

/**
 * No index orders deliveries across endpoints, since it would slow every publish, so the list merges theirs. That
 * costs in proportion to the endpoints, and one call merges this many at most.
 */
export const MERGED_ENDPOINTS = 1000;

const READ_ENDPOINTS = `
  select e.app_id as "appId", e.id, e.uid from teslim.endpoint e
  where e.app_id > $1 and ($2::text[] is null or e.app_id = any($2)) and e.deleted_at is null and ${inShard('$3')}
    and (select a.deleted_at is null from teslim.application a where a.id = e.app_id)
  order by e.app_id limit ${MERGED_ENDPOINTS + 1}`;

const FIND_MESSAGES = `
  select id from teslim.message where app_id = any($1::text[]) and id = lower($2)
  union select id from teslim.message where app_id = any($1::text[]) and event_id = $2`;

// Follows the list's own iterator with the ends of the group that it is in.
const GROUP_MARK = '~';

type Group = { endpoints: (EndpointKey & { uid: string | null })[]; lastAppId: string; more: boolean };

/** The whole applications that follow `afterAppId`, as many as one call merges, and none past `lastAppId` if that is given. */
async function readGroup(ctx: Context, caller: Caller, afterAppId: string, lastAppId: string): Promise<Group> {
  const found = await readVisible(ctx.db, caller, (appIds, own) =>
    byIndex(ctx.db)<Group['endpoints'][number]>(READ_ENDPOINTS, [afterAppId, own, appIds]),
  );
  const read = found.sort((a, b) => (a.appId < b.appId ? -1 : 1)).slice(0, MERGED_ENDPOINTS + 1);
  const cutAppId = read[MERGED_ENDPOINTS]?.appId;
  const endpoints = read.filter(({ appId }) => appId !== cutAppId && (!lastAppId || appId <= lastAppId));
  return { endpoints, lastAppId: endpoints.at(-1)?.appId ?? lastAppId, more: endpoints.length < read.length };
}

export type NamedDelivery = DescribedDelivery & { appName: string };

async function describeAcross(ctx: Context, caller: Caller, keys: DeliveryKey[]): Promise<NamedDelivery[]> {
  const apps = await ctx.db.prisma.application.findMany({ where: { id: { in: keys.map(({ appId }) => appId) } } });
  const described = new Map<string, NamedDelivery>();
  for (const app of apps) {
    const ids = keys.filter(({ appId }) => appId === app.id).map(({ id }) => id);
    for (const delivery of await describeDeliveries(ctx, scopeOf(caller, app), ids)) {
      described.set(delivery.id, { ...delivery, appName: app.name });
    }
  }
  return keys.flatMap(({ id }) => described.get(id) ?? []);
}

/**
 * The deliveries of all the caller's applications, newest first. Past `MERGED_ENDPOINTS`, that holds within a group of
 * applications, and the iterator goes on to the next group. `endpoint` and `message` are ids, uids or eventIds.
 */
export async function listAllDeliveries(
  ctx: Context,
  caller: Caller,
  { endpoint, message, ...filter }: ListFilter & { endpoint?: string; message?: string },
  request: PageRequest,
): Promise<ScannedPage<NamedDelivery> & { inGroups: boolean }> {
  const [iterator, afterAppId = '', lastAppId = ''] = request.iterator?.split(GROUP_MARK) ?? [];
  const group = await readGroup(ctx, caller, afterAppId, lastAppId);
  const endpoints = group.endpoints.filter(({ id, uid }) => !endpoint || id === endpoint || uid === endpoint);
  if (message) {
    const messages = await byShard(ctx.db, endpoints, appIdOf, (_, appIds) =>
      byIndex(ctx.db)<{ id: string }>(FIND_MESSAGES, [appIds, message]),
    );
    filter.messageIds = messages.map(({ id }) => id);
  }
  const page = await listDeliveriesAt(ctx, endpoints, filter, { ...request, iterator });

  const inGroups = group.more || afterAppId !== '';
  const inThisGroup = (own: string | null): string | null =>
    own && inGroups ? [own, afterAppId, group.lastAppId].join(GROUP_MARK) : own;
  const goesOn = page.done && group.more && !isBackward(iterator);
  return {
    ...page,
    data: await describeAcross(ctx, caller, page.data),
    iterator: goesOn ? GROUP_MARK + group.lastAppId : inThisGroup(page.iterator),
    prevIterator: inThisGroup(page.prevIterator),
    done: page.done && !goesOn,
    inGroups,
  };
}
