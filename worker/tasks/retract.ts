import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { advanceRetraction } from '@/lib/retractions/advance';
import { expireRetractions } from '@/lib/retractions/expire';
import { liftHolds } from '@/lib/retractions/hold';
import { wakeSome } from '@/lib/retractions/wake-held';
import { RUNNING_STAGES } from '@/policy/retraction';
import type { Background } from '../background';

/** Starts whatever holds and retractions have left to do. */
export async function runRetract(ctx: Context, background: Background): Promise<void> {
  const { hold, retraction } = ctx.db.prisma;
  const startGently = (subjectId: string, step: () => Promise<boolean>): void =>
    background.start('retraction', subjectId, subjectId, () => liveTraffic(ctx).inTurn('steps', step));

  // The retraction that one waited for may have gone with its application.
  if ((await hold.count({ where: { state: 'releasing' } })) > 0) await liftHolds(ctx);
  for (const { id } of await hold.findMany({ where: { state: 'lifted' } }))
    startGently(`hold ${id}`, () => wakeSome(ctx, id));
  for (const { id } of await retraction.findMany({ where: { stage: { in: [...RUNNING_STAGES] } } }))
    background.start('retraction', id, id, () => advanceRetraction(ctx, id));
  startGently('old retractions', () => expireRetractions(ctx));
}
