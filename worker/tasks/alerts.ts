import { fanOut } from '@/lib/alerts/fan-out';
import { serveChannel, UNLEASED } from '@/lib/alerts/serve-channel';
import type { Payloads } from '@/lib/base/jobs/add-jobs';
import { oneAtATime } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import type { Background } from '../background';

const DUE_CHANNELS = `
  select id as "channelId", app_id as "appId" from teslim.alert_channel where due_at <= $1 and ${UNLEASED} order by due_at`;

type Channel = Payloads['alerts'] & { channelId: string };

export function alertsTask(ctx: Context, background: Background): (payload: Payloads['alerts']) => Promise<void> {
  const serve = ({ appId, channelId }: Channel): void =>
    background.start('alert', appId, channelId, () => serveChannel(ctx, channelId));
  const serveAllDue = oneAtATime(async () => {
    await fanOut(ctx);
    (await ctx.db.sql<Channel>(DUE_CHANNELS, [new Date(ctx.clock.now())])).forEach(serve);
  });
  return async ({ appId, channelId }) => (channelId ? serve({ appId, channelId }) : serveAllDue(ctx));
}
