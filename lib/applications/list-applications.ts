import { firstById } from '@/lib/base/db/across-shards';
import { type Caller, visibleApplications } from '@/lib/access/caller';
import type { Application } from '@/lib/base/db/generated/client';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { readVisible } from './read-visible';

type Filter = { withEndpoint?: boolean; withEnabledEndpoint?: boolean };

const IS_ENABLED = `exists (
  select from teslim.lane where app_id = e.app_id and endpoint_id = e.id and state <> 'disabled' and ${inShard('$1')})`;

const withEndpointSql = (order: KeyRange['order'], enabled: boolean): string => `
  select id from teslim.application a
  where deleted_at is null and ($2::text[] is null or id = any($2)) and ($3::text is null or id ${order === 'asc' ? '>' : '<'} $3)
    and exists (
      select from teslim.endpoint e where app_id = a.id and deleted_at is null and ${inShard('$1')} and ${enabled ? IS_ENABLED : 'true'})
  order by id ${order} limit $4`;

async function idsWithEndpoint(
  { db }: Context,
  caller: Caller,
  enabled: boolean,
  { order, past, take }: KeyRange,
): Promise<string[]> {
  const rows = await readVisible(db, caller, (appIds, own) =>
    db.sql<{ id: string }>(withEndpointSql(order, enabled), [appIds, own, past.gt ?? past.lt, take]),
  );
  return firstById(rows, { order, take }).map(({ id }) => id);
}

export function listApplications(
  ctx: Context,
  caller: Caller,
  { withEndpoint, withEnabledEndpoint = false }: Filter,
  request: PageRequest,
): Promise<Page<Application>> {
  return readPage(
    request,
    ({ id }) => id,
    async (range) =>
      ctx.db.prisma.application.findMany({
        where:
          withEndpoint || withEnabledEndpoint
            ? { id: { in: await idsWithEndpoint(ctx, caller, withEnabledEndpoint, range) } }
            : { ...visibleApplications(caller), id: range.past },
        orderBy: { id: range.order },
        take: range.take,
      }),
  );
}
