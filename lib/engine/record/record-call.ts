import type { Context } from '@/lib/context';
import type { LaneAsRead } from './commit-quiet-call';
import type { Entry } from './entry';
import { record, recordAtOnce } from './record';

async function store(ctx: Context, entry: Entry, lane?: LaneAsRead): Promise<void> {
  // The recorder knows what to do about each fault, and repeating an entry is safe.
  const stored = lane && (await recordAtOnce(ctx, entry, lane).catch(() => false));
  if (!stored) await record(ctx, entry);
}

/**
 * Records a test or a hook call, whose receiver may have acted: its caller must get the answer whatever happens here.
 * After `waitMs` the recording goes on without the caller.
 */
export function recordCall(ctx: Context, entry: Entry, waitMs: number, lane?: LaneAsRead): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, waitMs);
    void store(ctx, entry, lane)
      .catch((err: unknown) => ctx.log.error({ err, deliveryId: entry.call?.delivery.id }, 'Could not record a call'))
      .then(() => {
        clearTimeout(timer);
        resolve();
      });
  });
}
