import type { Context } from '@/lib/context';
import type { Entry } from './entry';
import { record } from './record';

/**
 * Records a test or a hook call, whose receiver may have acted: its caller must get the answer whatever happens here.
 * After `waitMs` the recording goes on without the caller.
 */
export function recordCall(ctx: Context, entry: Entry, waitMs: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, waitMs);
    void record(ctx, entry)
      .catch((err: unknown) => ctx.log.error({ err, deliveryId: entry.call?.delivery.id }, 'Could not record a call'))
      .then(() => {
        clearTimeout(timer);
        resolve();
      });
  });
}
