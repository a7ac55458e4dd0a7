import type { Context } from '@/lib/context';
import { hastenSome } from '@/lib/deliveries/retry-now';
import { endpointOf } from '@/lib/engine/state/lock';
import type { Background } from '../background';

export async function runHasten(ctx: Context, background: Background): Promise<void> {
  for (const left of await ctx.db.prisma.hastening.findMany()) {
    background.start('recovery', left.appId, left.endpointId, () => hastenSome(ctx, endpointOf(left)));
  }
}
