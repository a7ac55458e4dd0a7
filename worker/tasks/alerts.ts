import { fanOut } from '@/lib/alerts/fan-out';
import { channelTimer, serveChannel, UNLEASED } from '@/lib/alerts/serve-channel';
import type { Context } from '@/lib/context';
import { addJobs, type Payloads } from '@/lib/jobs/add-jobs';
import { SECOND_MS } from '@/policy/time';

// A text holds one of the queue's slots while its service is waited for, and lanes are woken through the same slots.
export const MAX_TEXTS_IN_FLIGHT = 8;

const DUE_CHANNELS = `select id from teslim.alert_channel where due_at <= $1 and ${UNLEASED} order by due_at limit 1000`;

const textsInFlight = new WeakMap<Context, Set<object>>();

async function serveInTurn(ctx: Context, channelId: string): Promise<void> {
  const inFlight = textsInFlight.get(ctx) ?? new Set();
  textsInFlight.set(ctx, inFlight);
  if (inFlight.size >= MAX_TEXTS_IN_FLIGHT) {
    return addJobs(ctx.db.sql, [channelTimer(channelId, ctx.clock.now() + SECOND_MS, ctx.clock)]);
  }
  const serving = serveChannel(ctx, channelId);
  inFlight.add(serving);
  await serving.finally(() => inFlight.delete(serving));
}

export async function runAlerts(ctx: Context, { channelId }: Payloads['alerts']): Promise<void> {
  if (channelId) return serveInTurn(ctx, channelId);
  await fanOut(ctx);
  const due = await ctx.db.sql<{ id: string }>(DUE_CHANNELS, [new Date(ctx.clock.now())]);
  await addJobs(
    ctx.db.sql,
    due.map(({ id }) => ({ task: 'alerts', payload: { channelId: id } })),
  );
}
