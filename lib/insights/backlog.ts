import type { Pending } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { everyShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { UNSTORED } from '@/lib/messages/unstored';
import type { HealthState } from '@/policy/health';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import { countByState } from './census';
import { percentSql, sampleSql } from './estimate';
import { NOT_OPERATIONAL, readAllPending } from './pending';
import { listDeepestQueues, type Queue } from './queues';

type LiveWorker = { id: string; host: string; startedAt: Date; seenAt: Date; lanes: number };

export type Backlog = Pending & {
  now: Instant;
  unpublished: number;
  unstored: number;
  endpointsByState: Record<HealthState, number>;
  unconfirmed: number;
  unconfirmedExact: boolean;
  endpoints: Queue[];
  workers: LiveWorker[];
};

// The census leaves this out, or each endpoint's first success would have to write to it.
const READ_UNCONFIRMED = `
  select count(*)::int as healthy, count(*) filter (where health -> 'confirmed' = 'false')::int as unconfirmed,
    ${percentSql('lane', '$1')}::float8 as percent
  from ${sampleSql('lane', 'l', '$1')} where state = 'healthy' and ${NOT_OPERATIONAL}`;

/** Their share of the healthy endpoints. */
async function readUnconfirmed(db: Database): Promise<{ share: number; exact: boolean }> {
  type Sample = { healthy: number; unconfirmed: number; percent: number };
  const samples = (await everyShard(db, (appIds) => db.sql<Sample>(READ_UNCONFIRMED, [appIds]))).flat();
  const weigh = (name: keyof Sample): number => samples.reduce((sum, each) => sum + each[name] / each.percent, 0);
  return {
    share: weigh('unconfirmed') / weigh('healthy') || 0,
    exact: samples.every(({ percent }) => percent === 100),
  };
}

// The last worker to die has nobody to bury it.
const READ_WORKERS = `
  select id, host, started_at as "startedAt", seen_at as "seenAt", coalesce(lanes, 0) as lanes
  from teslim.worker where seen_at > now() - interval '30 seconds' order by started_at`;

/** What waits across all applications, and who is there to send it. */
export async function readBacklog(ctx: Context): Promise<Backlog> {
  const { prisma, sql } = ctx.db;
  const [all, endpointsByState, unconfirmed, workers, unpublished, unstored] = await Promise.all([
    readAllPending(ctx.db),
    countByState(sql),
    readUnconfirmed(ctx.db),
    sql<LiveWorker>(READ_WORKERS),
    prisma.outbox.count({ where: { NOT: UNSTORED, appId: { not: OPERATIONAL_APP_ID } } }),
    prisma.outbox.count({ where: UNSTORED }),
  ]);
  return {
    now: ctx.clock.now(),
    ...all,
    unpublished,
    unstored,
    endpointsByState,
    unconfirmed: Math.round(endpointsByState.healthy * unconfirmed.share),
    unconfirmedExact: unconfirmed.exact,
    endpoints: await listDeepestQueues(ctx.db, all),
    workers,
  };
}
