import { type Pending, sumPending } from '@/lib/base/db/count';
import { byIndex } from '@/lib/base/db/planning';
import type { Context } from '@/lib/context';
import { UNSTORED } from '@/lib/messages/unstored';
import type { HealthState } from '@/policy/health';
import type { Instant } from '@/policy/time';
import { WORST_FIRST } from './endpoint-states';

type Named = { appId: string; appName: string; endpointId: string; url: string; state: HealthState };
type LiveWorker = { id: string; host: string; startedAt: Date; seenAt: Date; lanes: number };

export type Backlog = Pending & {
  now: Instant;
  unpublished: number;
  unstored: number;
  endpointsByState: Record<HealthState, number>;
  unconfirmed: number;
  endpoints: (Named & Pending)[];
  workers: LiveWorker[];
};

const COUNTED = 2_000_000;
const ENDPOINTS_SHOWN = 20;

// Reads the index of pending work alone, so finished deliveries cost nothing.
const READ_PENDING = `
  select e.app_id as "appId", a.name as "appName", e.id as "endpointId", e.url, l.state, pending.count,
    pending.oldest as "oldestPendingAt", pending.whole
  from (
    select app_id, endpoint_id, count(*)::int as count, min(created_at) as oldest, sum(count(*)) over () < ${COUNTED} as whole
    from (select * from teslim.pending_delivery order by app_id limit ${COUNTED}) counted group by app_id, endpoint_id
  ) pending
  join teslim.lane l using (app_id, endpoint_id)
  join teslim.endpoint e on (e.app_id, e.id) = (l.app_id, l.endpoint_id)
  join teslim.application a on a.id = e.app_id
  order by pending.count desc, e.id`;

const COUNT_STATES = `
  select state, count(*)::int as count, count(*) filter (where health -> 'confirmed' = 'false')::int as unconfirmed
  from teslim.lane group by state`;

// The last worker to die has nobody to bury it.
const READ_WORKERS = `
  select w.id, w.host, w.started_at as "startedAt", w.seen_at as "seenAt", coalesce(held.lanes, 0) as lanes
  from teslim.worker w left join (
    select worker_id, count(*)::int as lanes from teslim.lane group by worker_id
  ) held on held.worker_id = w.id
  where w.seen_at > now() - interval '30 seconds' order by w.started_at`;

type PendingRow = Named & { count: number; oldestPendingAt: Date; whole: boolean };

/** What waits across all applications, and who is there to send it. */
export async function readBacklog(ctx: Context): Promise<Backlog> {
  const { prisma, sql } = ctx.db;
  const [rows, states, workers, unpublished, unstored] = await Promise.all([
    byIndex(ctx.db)<PendingRow>(READ_PENDING),
    sql<{ state: HealthState; count: number; unconfirmed: number }>(COUNT_STATES),
    sql<LiveWorker>(READ_WORKERS),
    prisma.outbox.count({ where: { NOT: UNSTORED } }),
    prisma.outbox.count({ where: UNSTORED }),
  ]);
  const endpoints = rows.map(({ count, whole, ...row }) => ({ ...row, pending: { count, exact: whole } }));
  const counts = WORST_FIRST.map((state) => [state, states.find((row) => row.state === state)?.count ?? 0]);
  return {
    now: ctx.clock.now(),
    ...sumPending(endpoints),
    unpublished,
    unstored,
    endpointsByState: Object.fromEntries(counts) as Record<HealthState, number>,
    unconfirmed: states.find(({ state }) => state === 'healthy')?.unconfirmed ?? 0,
    endpoints: endpoints.slice(0, ENDPOINTS_SHOWN),
    workers,
  };
}
