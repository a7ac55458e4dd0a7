import { FairLimiter } from '@/lib/base/fair-limiter';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';

const BODY_BYTES = 96 * 1024 * 1024;
// Publishing and recording each need one, and take no turn.
const SPARE_CONNECTIONS = 2;
const MOST_WAITING = 2000;

/** What the calls to one process share, each dealt by application or, for a call about none, by caller. */
export const sharesOf = perContext((ctx: Context) => ({
  /** A body that waits is not read, so it stays with its sender. */
  bodyBytes: new FairLimiter(BODY_BYTES, MOST_WAITING),
  connections: new FairLimiter(Math.max(2, ctx.db.pool.options.max - SPARE_CONNECTIONS), MOST_WAITING),
}));
