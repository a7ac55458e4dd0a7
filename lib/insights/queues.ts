import type { Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { laneSql } from '@/lib/engine/state/lock';
import { oldestPendingSql } from '@/lib/engine/state/ranges';
import type { HealthState } from '@/policy/health';
import { BUSY, estimatePending, NOT_OPERATIONAL, PENDING_COUNTED, withPending } from './pending';

export type Queue = Pending & {
  appId: string;
  appName: string;
  endpointId: string;
  url: string;
  state: HealthState;
  confirmed: boolean;
};

type Row = Omit<Queue, 'pending'> & { place: string };
type Filter = { state?: HealthState; confirmed?: boolean };

const DEEPEST = 20;

// A place is the id of the oldest pending delivery. Ids sort by time, and this after them all.
const IDLE = '~';

const COLUMNS = `
  lane.app_id as "appId", app.name as "appName", lane.endpoint_id as "endpointId", endpoint.url, lane.state,
  lane.health -> 'confirmed' = 'true' as confirmed, found.created_at as "oldestPendingAt"`;

const NAMED = laneSql('found.app_id', 'found.endpoint_id');

const WANTED = `coalesce(state = $1, true) and coalesce(health -> 'confirmed' = to_jsonb($2::boolean), true)`;

const pastSql = (order: KeyRange['order']): string => (order === 'asc' ? '>' : '<');

const busySql = (order: KeyRange['order']): string => `
  with recursive ${BUSY}
  select place, ${COLUMNS} from (
    select *, id::text || '.' || endpoint_id collate "C" as place from busy order by place ${order}
  ) as found, ${NAMED}
  where place ${pastSql(order)} $4 and ${WANTED} order by place ${order} limit $3`;

const idleSql = (order: KeyRange['order'], healthy: boolean): string => `
  select '${IDLE}.' || found.app_id || '.' || found.endpoint_id as place, ${COLUMNS} from (
    select app_id, endpoint_id, null::timestamptz as created_at from teslim.lane l
    where ${healthy ? '' : `state <> 'healthy' and state = $1 and`} ${WANTED} and (app_id, endpoint_id) ${pastSql(order)} ($4, $5)
      and ${NOT_OPERATIONAL} and (select true from (${oldestPendingSql('l.endpoint_id', 1)}) as oldest) is null
    order by app_id ${order}, endpoint_id ${order} limit $3
  ) as found, ${NAMED} order by found.app_id ${order}, found.endpoint_id ${order}`;

async function readRange(db: Database, { state, confirmed }: Filter, { order, past, take }: KeyRange): Promise<Row[]> {
  const from = past.gt ?? past.lt ?? '';
  const [, appId = '', endpointId = ''] = from.startsWith(IDLE) ? from.split('.') : [];
  const parts = [
    async (limit: number) =>
      appId && order === 'asc' ? [] : byIndex(db)<Row>(busySql(order), [state, confirmed, limit, from]),
    async (limit: number) =>
      state ? byIndex(db)<Row>(idleSql(order, state === 'healthy'), [state, confirmed, limit, appId, endpointId]) : [],
  ];
  const rows: Row[] = [];
  for (const read of order === 'asc' ? parts : parts.reverse()) {
    if (rows.length < take) rows.push(...(await read(take - rows.length)));
  }
  return rows;
}

/** The endpoints of all applications that are in a `state` or, without one, have something pending. The longest wait is first. */
export async function listQueues(
  { db }: Context,
  { state, confirmed, ...request }: PageRequest & Filter,
): Promise<Page<Queue>> {
  const page = await readPage<Row>(
    { ...request, order: 'ascending' },
    ({ place }) => place,
    (range) => readRange(db, { state, confirmed }, range),
  );
  return { ...page, data: await withPending(db, page.data) };
}

// Unless a sample has ranked them, there are few enough to count.
const FIND_DEEPEST = `
  with recursive ${BUSY}
  select ${COLUMNS} from (
    select busy.* from busy order by coalesce(($1::jsonb ->> endpoint_id)::float8,
      case when $1 is null then (select count(*) from (${oldestPendingSql('busy.endpoint_id', PENDING_COUNTED)}) counted) else 0 end
    ) desc, id
  ) as found, ${NAMED} limit ${DEEPEST}`;

/** The endpoints with the most pending. `all` is what the installation has. */
export async function listDeepestQueues(db: Database, all: Pending): Promise<Queue[]> {
  const estimates = all.pending.exact ? undefined : await estimatePending(db);
  const rows = await byIndex(db)<Row>(FIND_DEEPEST, [estimates && JSON.stringify(Object.fromEntries(estimates))]);
  const depthOf = ({ pending }: Queue): number => pending.estimate ?? pending.count;
  const queues = await withPending(db, rows, estimates);
  return queues.sort((a, b) => depthOf(b) - depthOf(a) || (a.endpointId < b.endpointId ? -1 : 1));
}
