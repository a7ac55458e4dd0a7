import { Gauge, Registry } from 'prom-client';
import type { Context } from '@/lib/context';
import { countByState } from '@/lib/insights/census';
import { PENDING_COUNTED, readAllPending } from '@/lib/insights/pending';
import { UNSTORED } from '@/lib/messages/unstored';
import { SECOND_MS } from '@/policy/time';

const COUNT_WORKERS = `select count(*)::int as count from teslim.worker where seen_at > now() - interval '30 s'`;

/** Prometheus text: this process's counters, and the whole installation's state, which every process reports alike. */
export async function renderMetrics(ctx: Context): Promise<string> {
  const shared = new Registry();
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name, help, registers: [shared] }).set(value);

  const { pending, oldestPendingAt } = await readAllPending(ctx.db);
  const states = await countByState(ctx.db.sql);
  const [workers] = await ctx.db.sql<{ count: number }>(COUNT_WORKERS);
  const ageSeconds = oldestPendingAt ? (ctx.clock.now() - oldestPendingAt.getTime()) / SECOND_MS : 0;
  gauge(
    'teslim_backlog_deliveries',
    `Pending deliveries, estimated above ${PENDING_COUNTED}`,
    pending.estimate ?? pending.count,
  );
  gauge('teslim_backlog_age_seconds', 'Age of the oldest pending delivery', ageSeconds);
  gauge('teslim_open_breakers', 'Endpoints whose breaker is open or half-open', states.open + states['half-open']);
  gauge('teslim_disabled_endpoints', 'Endpoints that are disabled', states.disabled);
  gauge('teslim_live_workers', 'Worker processes that are reporting', workers?.count ?? 0);
  const unstored = await ctx.db.prisma.outbox.count({ where: UNSTORED });
  gauge('teslim_unstored_messages', 'Messages committed from SQL that could not be stored', unstored);
  return Registry.merge([ctx.metrics.registry, shared]).metrics();
}
