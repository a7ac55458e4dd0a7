import type { Caller } from '@/lib/access/caller';
import { type Pending, sumPending } from '@/lib/base/db/count';
import type { Sql } from '@/lib/base/db/database';
import type { Application } from '@/lib/base/db/generated/client';
import { invalidIterator, type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import type { Counts } from '@/lib/engine/state/counters';
import { endpointOf } from '@/lib/engine/state/lock';
import { holdsTyped } from '@/policy/fold';
import type { HealthState } from '@/policy/health';
import { DAY_MS } from '@/policy/time';
import { periodUpTo, readTotals } from './counters';
import { readEndpointStates, WORST_FIRST } from './endpoint-states';

type Row = Pick<Application, 'id' | 'uid' | 'name' | 'environment' | 'policy'> & { rank: number };

export type ApplicationHealth = Row &
  Pending & { state: HealthState | null; endpoints: number; unwell: number; unconfirmed: number; totals: Counts };

const PENDING_COUNTED = 1000;

const BATCH = 2000;

// Turkish order is English order with Ç, Ğ, I, Ö, Ş and Ü in their places. No locale of the database's can be counted on.
const NAMES = new Intl.Collator('tr', { numeric: true });

// Only the unwell lanes are read, through their own index.
const READ_WORST = `
  select app_id as "appId", min(array_position($1::text[], state)) as rank from teslim.lane
  where state <> 'healthy' and ($2::text[] is null or app_id = any($2)) group by app_id`;

const READ_BATCH = `
  select id, uid, name, environment, policy from teslim.application
  where deleted_at is null and ($1::text[] is null or id = any($1)) and id > $2 order by id limit ${BATCH}`;

const READ_NAME = 'select name from teslim.application where id = $2 and ($1::text[] is null or id = any($1))';

type Place = Pick<Row, 'rank' | 'name' | 'id'>;

function compare(a: Place, b: Place): number {
  return a.rank - b.rank || NAMES.compare(a.name, b.name) || Number(a.id > b.id) - Number(a.id < b.id);
}

async function placeOf(sql: Sql, visible: string[] | null, key: string | undefined): Promise<Place | null> {
  if (key === undefined) return null;
  const [, rank, id] = /^(\d)\.(\w+)$/.exec(key) ?? [];
  if (!id) throw invalidIterator();
  const [app] = await sql<{ name: string }>(READ_NAME, [visible, id]);
  return { rank: Number(rank), name: app?.name ?? '', id };
}

/** Passes over the applications a batch at a time, and keeps only the page. */
async function readRange(sql: Sql, visible: string[] | null, q: string, range: KeyRange): Promise<Row[]> {
  const inOrder = (a: Place, b: Place): number => (range.order === 'asc' ? compare(a, b) : compare(b, a));
  const from = await placeOf(sql, visible, range.past.gt ?? range.past.lt);
  const worst = await sql<{ appId: string; rank: number }>(READ_WORST, [WORST_FIRST, visible]);
  const ranks = new Map(worst.map(({ appId, rank }) => [appId, rank]));
  let kept: Row[] = [];
  for (let pastId: string | undefined = ''; pastId !== undefined;) {
    const batch: Omit<Row, 'rank'>[] = await sql(READ_BATCH, [visible, pastId]);
    const last = kept[range.take - 1];
    const found = batch
      .map((app) => ({ ...app, rank: ranks.get(app.id) ?? WORST_FIRST.length }))
      .filter((app) => (!last || inOrder(app, last) < 0) && (!from || inOrder(app, from) > 0))
      .filter(({ name, uid, id }) => holdsTyped(q, name, uid, id));
    kept = [...kept, ...found].sort(inOrder).slice(0, range.take);
    pastId = batch[BATCH - 1]?.id;
  }
  return kept;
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
    (range) => readRange(sql, visible, q ?? '', range),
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
      unconfirmed: own.filter(({ state, confirmed }) => state === 'healthy' && !confirmed).length,
      totals: await readTotals(sql, own.map(endpointOf), day),
    });
  }
  return { ...page, data };
}
