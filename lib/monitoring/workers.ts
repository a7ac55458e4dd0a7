import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';

export const LIVE_WORKERS = `select id from teslim.worker where seen_at > now() - interval '30 s'`;

const COUNT_WORKERS = `select count(*)::int as count from (${LIVE_WORKERS}) as live`;

export async function countWorkers({ db }: Context): Promise<number> {
  const [workers] = await db.sql<{ count: number }>(COUNT_WORKERS);
  return workers?.count ?? 0;
}

// A worker that is replaced, or that has just got its database back, is missing at one look.
const LOOKS_WITH_NONE = 2;

const looks = perContext(() => ({ withNone: 0 }));

/** Logs when no worker is left, which no worker can say, and when there is one again. */
export async function lookForWorkers(ctx: Context): Promise<void> {
  const own = looks(ctx);
  if ((await countWorkers(ctx)) > 0) {
    if (own.withNone >= LOOKS_WITH_NONE) ctx.log.info('A worker is running again');
    own.withNone = 0;
  } else if (++own.withNone === LOOKS_WITH_NONE) {
    ctx.log.error('No worker is running. Messages are stored, and none is delivered until one starts.');
  }
}
