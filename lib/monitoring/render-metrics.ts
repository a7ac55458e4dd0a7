import { Gauge, Registry } from 'prom-client';
import type { Context } from '@/lib/context';
import { UNSTORED } from '@/lib/messages/unstored';
import { SECOND_MS } from '@/policy/time';

type State = { pending: number; oldest: Date | null; open: number; disabled: number; workers: number };

// Each part reads a partial index or a table of a few rows, so a scrape costs the backlog's size and not the history's.
const READ_STATE = `
  select * from
    (select count(*)::int as pending, min(created_at) as oldest from teslim.pending_delivery) backlog,
    (select count(*) filter (where state in ('open', 'half-open'))::int as open,
            count(*) filter (where state = 'disabled')::int as disabled
     from teslim.lane where state <> 'healthy') lanes,
    (select count(*)::int as workers from teslim.worker where seen_at > now() - interval '30 s') workers`;

/** Prometheus text: this process's counters, and the whole installation's state, which every process reports alike. */
export async function renderMetrics(ctx: Context): Promise<string> {
  const shared = new Registry();
  const gauge = (name: string, help: string, value: number): void =>
    new Gauge({ name, help, registers: [shared] }).set(value);

  const [state] = await ctx.db.sql<State>(READ_STATE);
  if (state) {
    const ageSeconds = state.oldest ? (ctx.clock.now() - state.oldest.getTime()) / SECOND_MS : 0;
    gauge('teslim_backlog_deliveries', 'Pending deliveries', state.pending);
    gauge('teslim_backlog_age_seconds', 'Age of the oldest pending delivery', ageSeconds);
    gauge('teslim_open_breakers', 'Endpoints whose breaker is open or half-open', state.open);
    gauge('teslim_disabled_endpoints', 'Endpoints that are disabled', state.disabled);
    gauge('teslim_live_workers', 'Worker processes that are reporting', state.workers);
  }
  const unstored = await ctx.db.prisma.outbox.count({ where: UNSTORED });
  gauge('teslim_unstored_messages', 'Messages committed from SQL that could not be stored', unstored);
  return Registry.merge([ctx.metrics.registry, shared]).metrics();
}
