import { countUpTo, type Pending } from '@/lib/base/db/count';
import { mapPage, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { oldestPendingSql } from '@/lib/engine/state/ranges';
import type { HealthState } from '@/policy/health';

type Named = {
  appId: string;
  appName: string;
  endpointId: string;
  url: string;
  state: HealthState;
  confirmed: boolean;
};
type Row = Named & { place: string; count: number; oldestPendingAt: Date | null };

const COUNTED = 100_000;

// Ids sort by time, and `~` after them all.
const listSql = (order: 'asc' | 'desc'): string => `
  select page.place, e.app_id as "appId", a.name as "appName", e.id as "endpointId", e.url, page.state, page.confirmed,
    page.created_at as "oldestPendingAt", (select count(*)::int from (${oldestPendingSql('e.id', COUNTED + 1)}) counted) as count
  from (
    select l.app_id, l.endpoint_id, l.state, l.health -> 'confirmed' = 'true' as confirmed, oldest.created_at, place
    from teslim.lane l left join lateral (${oldestPendingSql('l.endpoint_id', 1)}) oldest on true,
      lateral (select coalesce(oldest.id::text, '~') || '.' || l.endpoint_id collate "C" as place) placed
    where coalesce(l.state = $1, oldest.id is not null) and coalesce(l.health -> 'confirmed' = to_jsonb($4::boolean), true)
      and ($2::text is null or place ${order === 'asc' ? '>' : '<'} $2)
    order by place ${order} limit $3
  ) page
  join teslim.endpoint e on (e.app_id, e.id) = (page.app_id, page.endpoint_id)
  join teslim.application a on a.id = e.app_id
  order by page.place ${order}`;

/** The endpoints of all applications that are in a `state` or, without one, have something pending. The longest wait is first. */
export async function listQueues(
  ctx: Context,
  { state, confirmed, ...request }: PageRequest & { state?: HealthState; confirmed?: boolean },
): Promise<Page<Named & Pending>> {
  const page = await readPage<Row>(
    { ...request, order: 'ascending' },
    ({ place }) => place,
    ({ order, past, take }) => byIndex(ctx.db)(listSql(order), [state, past.gt ?? past.lt, take, confirmed]),
  );
  return mapPage(page, (row) => ({ ...row, pending: countUpTo(row.count, COUNTED) }));
}
