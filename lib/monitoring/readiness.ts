import type { Context } from '@/lib/context';
import { READ_ONLY_SERVER, sqlStateOf } from '@/lib/db/faults';
import { Refusal } from '@/lib/errors';
import { nearbyWorkers } from '@/lib/lanes/nearby-workers';
import { perContext } from '@/lib/per-context';
import { requireCurrentKey } from '@/lib/secrets/current-key';
import { SECOND_MS } from '@/policy/time';
import { reportProcess } from './processes';

// A commit that waits for a standby which is gone never ends.
const PATIENCE_MS = 5 * SECOND_MS;

// Anyone may ask, so the database's own words, which can name hosts and roles, go to the log alone.
const CAUSES: Record<string, string> = {
  [READ_ONLY_SERVER]: 'The database is read-only.',
  '53100': "The database's disk is full.",
  '53300': 'The database has no connection to spare.',
  '42501': "Teslim's role lacks a privilege in the database.",
};

async function tryWork(ctx: Context): Promise<void> {
  try {
    await requireCurrentKey(ctx);
    await reportProcess(ctx);
    if (nearbyWorkers(ctx).size > 0) await ctx.db.directSql('select 1');
  } catch (err) {
    if (err instanceof Refusal) throw err;
    ctx.log.warn({ err }, 'not ready');
    const state = sqlStateOf(err);
    const general = state ? `The database answers with the error ${state}.` : 'The database is not answering.';
    throw new Refusal('unavailable', CAUSES[state ?? ''] ?? general);
  }
}

/** Those who ask at once share one try, so that asking can take up no more than one connection. */
const underWay = perContext((): { work: Promise<void> | null } => ({ work: null }));

/** Refuses, with the cause, unless this process can do its job. It commits a real write to find out. */
export async function requireReady(ctx: Context): Promise<void> {
  const shared = underWay(ctx);
  shared.work ??= tryWork(ctx).finally(() => (shared.work = null));
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const cause = `The database has not committed a write in ${PATIENCE_MS / SECOND_MS} seconds.`;
    timer = setTimeout(() => reject(new Refusal('unavailable', cause)), PATIENCE_MS);
  });
  await Promise.race([shared.work, late]).finally(() => clearTimeout(timer));
}
