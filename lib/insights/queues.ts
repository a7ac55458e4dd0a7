import { firstInOrder } from '@/lib/base/db/across-shards';
import type { Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { everyShard, inShard } from '@/lib/base/db/shards';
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

const NAMED = laneSql('found.app_id', 'found.endpoint_id', '$1');

const WANTED = `coalesce(state = $2, true) and coalesce(health -> 'confirmed' = to_jsonb($3::boolean), true)`;

const pastSql = (order: KeyRange['order']): string => (order === 'asc' ? '>' : '<');

const busySql = (order: KeyRange['order']): string => `
  with recursive ${BUSY}
  select place, ${COLUMNS} from (
    select *, id::text || '.' || endpoint_id collate "C" as place from busy order by place ${order}
  ) as found, ${NAMED}
  where place ${pastSql(order)} $5 and ${WANTED} order by place ${order} limit $4`;

const idleSql = (order: KeyRange['order'], healthy: boolean): string => `
  select '${IDLE}.' || found.app_id || '.' || found.endpoint_id as place, ${COLUMNS} from (
    select app_id, endpoint_id, null::timestamptz as created_at from teslim.lane l
    where ${healthy ? '' : `state <> 'healthy' and state = $2 and`} ${WANTED} and (app_id, endpoint_id) ${pastSql(order)} ($5, $6)
      and ${NOT_OPERATIONAL} and ${inShard('$1')} and (select true from (${oldestPendingSql('l.endpoint_id', 1, '$1')}) as oldest) is null
    order by app_id ${order}, endpoint_id ${order} limit $4
  ) as found, ${NAMED} order by found.app_id ${order}, found.endpoint_id ${order}`;

async function readRange(db: Database, { state, confirmed }: Filter, { order, past, take }: KeyRange): Promise<Row[]> {
  const from = past.gt ?? past.lt ?? '';
  const [, appId = '', endpointId = ''] = from.startsWith(IDLE) ? from.split('.') : [];
  async function readShards(statement: string, limit: number, start: string[]): Promise<Row[]> {
    const answers = await everyShard(db, (appIds) =>
      byIndex(db)<Row>(statement, [appIds, state, confirmed, limit, ...start]),
    );
    return firstInOrder(answers, ({ place }) => place.split('.'), { order, take: limit });
  }
  const parts = [
    async (limit: number) => (appId && order === 'asc' ? [] : readShards(busySql(order), limit, [from])),
    async (limit: number) => (state ? readShards(idleSql(order, state === 'healthy'), limit, [appId, endpointId]) : []),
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
  select ${COLUMNS}, found.depth, found.id as "oldestId" from (
    select busy.*, coalesce(($2::jsonb ->> endpoint_id)::float8,
      case when $2 is null then (select count(*) from (${oldestPendingSql('busy.endpoint_id', PENDING_COUNTED, '$1')}) counted) else 0 end
    ) as depth from busy order by depth desc, id
  ) as found, ${NAMED} limit ${DEEPEST}`;

/** The endpoints with the most pending. `all` is what the installation has. */
export async function listDeepestQueues(db: Database, all: Pending): Promise<Queue[]> {
  const estimates = new Map<string, number>();
  const answers = await everyShard(db, async (appIds) => {
    const own = all.pending.exact ? undefined : await estimatePending(db, appIds);
    for (const [id, estimate] of own ?? []) estimates.set(id, estimate);
    const values = [appIds, own && JSON.stringify(Object.fromEntries(own))];
    return byIndex(db)<Row & { depth: number; oldestId: string }>(FIND_DEEPEST, values);
  });
  const rows = firstInOrder(answers, ({ depth, oldestId }) => [-depth, oldestId], { order: 'asc', take: DEEPEST });
  const depthOf = ({ pending }: Queue): number => pending.estimate ?? pending.count;
  const queues = await withPending(db, rows, all.pending.exact ? undefined : estimates);
  return queues.sort((a, b) => depthOf(b) - depthOf(a) || (a.endpointId < b.endpointId ? -1 : 1));
}
