import { everyShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { hastenSome } from '@/lib/deliveries/retry-now';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import type { EndpointKey } from '@/lib/engine/state/lock';
import type { Background } from '../background';

const UNFINISHED = `select app_id as "appId", endpoint_id as id from teslim.hastening where ${inShard('$1')}`;

export async function runHasten(ctx: Context, background: Background): Promise<void> {
  await everyShard(ctx.db, async (appIds) => {
    for (const endpoint of await ctx.db.sql<EndpointKey>(UNFINISHED, [appIds]))
      background.start('recovery', endpoint.appId, endpoint.id, () =>
        liveTraffic(ctx).inTurn('steps', () => hastenSome(ctx, endpoint)),
      );
  });
}
