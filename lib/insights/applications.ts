import type { Caller } from '@/lib/access/caller';
import type { Context } from '@/lib/context';
import type { Counts } from '@/lib/lanes/counters';
import type { Application } from '@/lib/db/generated/client';
import { invalidIterator, type Page, type PageRequest, readPage } from '@/lib/db/paging';
import type { HealthState } from '@/policy/health';
import { DAY_MS } from '@/policy/time';
import { type Pending, sumPending } from './count';
import { periodUpTo, readTotals } from './counters';
import { readEndpointStates, WORST_FIRST } from './endpoint-states';

type Row = Pick<Application, 'id' | 'uid' | 'name' | 'environment' | 'policy'> & { rank: number };

export type ApplicationHealth = Row &
  Pending & { state: HealthState | null; endpoints: number; unwell: number; totals: Counts };

const PENDING_COUNTED = 1000;

// Only the unwell lanes are read, through their own index.
const listSql = (order: 'asc' | 'desc'): string => `
  with worst as (
    select e.app_id, min(array_position($1::text[], l.state)) as rank
    from teslim.lane l join teslim.endpoint e on e.id = l.endpoint_id where l.state <> 'healthy' group by e.app_id
  )
  select * from (
    select a.id, a.uid, a.name, a.environment, a.policy, coalesce(worst.rank, cardinality($1::text[])) as rank
    from teslim.application a left join worst on worst.app_id = a.id
    where a.deleted_at is null and ($2::text[] is null or a.id = any($2))
      and ($3::text is null or strpos(lower(a.name || ' ' || coalesce(a.uid, '') || ' ' || a.id), lower($3)) > 0)
  ) a
  where $4::int is null or (rank, lower(name), id) ${order === 'asc' ? '>' : '<'} ($4, (
    select lower(name) from teslim.application where id = $5 and ($2::text[] is null or id = any($2))
  ), $5)
  order by rank ${order}, lower(name) ${order}, id ${order} limit $6`;

function placeOf(key: string | undefined): [number, string] | [null, null] {
  if (key === undefined) return [null, null];
  const [, rank, id] = /^(\d)\.(\w+)$/.exec(key) ?? [];
  if (!id) throw invalidIterator();
  return [Number(rank), id];
}

/** The caller's applications, worst first and then by name. */
export async function listApplicationHealth(
  ctx: Context,
  caller: Caller,
  { q, ...request }: PageRequest & { q?: string },
): Promise<Page<ApplicationHealth>> {
  const { sql } = ctx.db;
  const visible = caller.operator ? null : [...caller.roles.keys()];
  const page = await readPage<Row>(
    { ...request, order: 'ascending' },
    ({ rank, id }) => `${rank}.${id}`,
    ({ order, past, take }) => sql(listSql(order), [WORST_FIRST, visible, q, ...placeOf(past.gt ?? past.lt), take]),
  );
  const states = await readEndpointStates(
    ctx.db,
    page.data.map(({ id }) => id),
    PENDING_COUNTED,
  );
  const day = periodUpTo(ctx.clock.now(), DAY_MS);

  const data: ApplicationHealth[] = [];
  for (const app of page.data) {
    const own = states.filter(({ appId }) => appId === app.id);
    data.push({
      ...app,
      ...sumPending(own),
      state: own[0]?.state ?? null,
      endpoints: own.length,
      unwell: own.filter(({ state }) => state !== 'healthy').length,
      totals: await readTotals(
        sql,
        own.map(({ endpointId }) => endpointId),
        day,
      ),
    });
  }
  return { ...page, data };
}
