import { Gauge, Registry } from 'prom-client';
import { countNodesDown } from '@/lib/base/db/nodes';
import type { Context } from '@/lib/context';
import { countByState } from '@/lib/insights/census';
import { PENDING_COUNTED, readAllPending } from '@/lib/insights/pending';
import { UNSTORED } from '@/lib/messages/unstored';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { SECOND_MS } from '@/policy/time';
import { readLateMs } from './late';
import { countWorkers } from './workers';

// One that the operator has disabled is not failing.
const COUNT_FAILING = `
  select count(*)::int as count from teslim.lane
  where app_id = '${OPERATIONAL_APP_ID}' and state <> 'healthy' and health #>> '{disabled,reason}' is distinct from 'manual'`;

const COUNT_HOLDS = `select count(*)::int as count from teslim.hold where state <> 'lifted'`;

type SetGauge = (name: string, help: string, value: number) => void;

async function count({ db }: Context, query: string): Promise<number> {
  return (await db.sql<{ count: number }>(query))[0]?.count ?? 0;
}

async function measureShards(ctx: Context, gauge: SetGauge): Promise<void> {
  const { pending, oldestPendingAt } = await readAllPending(ctx.db);
  const states = await countByState(ctx.db.sql);
  const ageSeconds = oldestPendingAt ? (ctx.clock.now() - oldestPendingAt.getTime()) / SECOND_MS : 0;
  gauge(
    'teslim_backlog_deliveries',
    `Pending deliveries, estimated above ${PENDING_COUNTED}`,
    pending.estimate ?? pending.count,
  );
  gauge('teslim_backlog_age_seconds', 'Age of the oldest pending delivery', ageSeconds);
  gauge('teslim_open_breakers', 'Endpoints whose breaker is open or half-open', states.open + states['half-open']);
  gauge('teslim_disabled_endpoints', 'Endpoints that are disabled', states.disabled);
  gauge(
    'teslim_late_work_age_seconds',
    'How late Teslim itself is with due work. No receiver raises it.',
    (await readLateMs(ctx)) / SECOND_MS,
  );
  gauge(
    'teslim_failing_operational_endpoints',
    'Operational endpoints that fail, or that their policy has disabled',
    await count(ctx, COUNT_FAILING),
  );
}

/** Prometheus text: this process's counters, and the whole installation's state, which every process reports alike. */
export async function renderMetrics(ctx: Context): Promise<string> {
  const shared = new Registry();
  const gauge: SetGauge = (name, help, value) => new Gauge({ name, help, registers: [shared] }).set(value);

  const nodesDown = await countNodesDown(ctx.db);
  gauge('teslim_database_nodes_down', "A cluster's nodes that do not answer", nodesDown);
  // Part of a figure would pass for the whole.
  if (nodesDown === 0) await measureShards(ctx, gauge);
  gauge('teslim_live_workers', 'Worker processes that are reporting', await countWorkers(ctx));
  gauge('teslim_holds', 'Holds in force', await count(ctx, COUNT_HOLDS));
  const unstored = await ctx.db.prisma.outbox.count({ where: UNSTORED });
  gauge('teslim_unstored_messages', 'Messages committed from SQL that could not be stored', unstored);
  return Registry.merge([ctx.metrics.registry, shared]).metrics();
}
