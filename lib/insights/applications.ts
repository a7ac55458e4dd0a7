import type { Caller } from '@/lib/access/caller';
import { type Pending, sumPending } from '@/lib/base/db/count';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import type { Counts } from '@/lib/engine/state/counters';
import { endpointOf } from '@/lib/engine/state/lock';
import type { HealthState } from '@/policy/health';
import { DAY_MS } from '@/policy/time';
import { periodUpTo, readTotals } from './counters';
import { readEndpointStates } from './endpoint-states';
import { rankApplications, type Ranked } from './rank-applications';

export type ApplicationHealth = Ranked &
  Pending & { state: HealthState | null; endpoints: number; unwell: number; unconfirmed: number; totals: Counts };

const PENDING_COUNTED = 1000;

/** The caller's applications, worst first and then by name. */
export async function listApplicationHealth(
  ctx: Context,
  caller: Caller,
  { q, ...request }: PageRequest & { q?: string },
): Promise<Page<ApplicationHealth>> {
  const { sql } = ctx.db;
  const visible = caller.operator ? null : new Set(caller.roles.keys());
  const page = await readPage<Ranked>(
    { ...request, order: 'ascending' },
    ({ rank, id }) => `${rank}.${id}`,
    (range) => rankApplications(ctx.db, visible, q ?? '', range),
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
