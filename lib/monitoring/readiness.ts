import { sqlStateOf } from '@/lib/base/db/faults';
import { findMissingPrivileges } from '@/lib/base/db/privileges';
import { areConnectionsAlive } from '@/lib/base/db/watch-server';
import { Refusal } from '@/lib/base/errors';
import { perContext } from '@/lib/base/per-context';
import { requireCurrentKey } from '@/lib/base/secrets/current-key';
import type { Context } from '@/lib/context';
import { nearbyWorkers } from '@/lib/engine/state/nearby-workers';
import { SECOND_MS } from '@/policy/time';
import { reportProcess } from './processes';
import { isDiskFull, WRITE_FAULTS, writeFault } from './write-faults';

// A commit that waits for a standby which is gone never ends.
const PATIENCE_MS = 5 * SECOND_MS;

// Anyone may ask, so the database's own words, which can name hosts and roles, go to the log alone.
const CAUSES = {
  ...WRITE_FAULTS,
  '53300': 'no-connection-left',
  '42501': 'lacks-privilege',
} as const;

async function requirePrivileges({ db, log }: Context): Promise<void> {
  const missing = await findMissingPrivileges(db.sql);
  if (missing.length === 0) return;
  log.warn({ missing }, 'not ready');
  throw new Refusal('lacks-privilege');
}

async function requireLiveConnections({ db }: Context): Promise<void> {
  if (!(await areConnectionsAlive(db))) throw new Refusal('database-away');
}

/** Refuses unless the database answers, on the connections that this process already has too. */
export async function requireHealthy(ctx: Context): Promise<void> {
  await requireLiveConnections(ctx);
  await ctx.db.sql('select 1');
}

async function tryWork(ctx: Context): Promise<void> {
  try {
    await requireLiveConnections(ctx);
    const { cause } = writeFault(ctx);
    if (cause) throw new Refusal(cause);
    if (await isDiskFull(ctx)) throw new Refusal('disk-full');
    await requireCurrentKey(ctx);
    await requirePrivileges(ctx);
    await reportProcess(ctx);
    if (nearbyWorkers(ctx).size > 0) await ctx.db.directSql('select 1');
  } catch (err) {
    if (err instanceof Refusal) throw err;
    ctx.log.warn({ err }, 'not ready');
    const state = sqlStateOf(err);
    if (!state) throw new Refusal('database-away');
    throw Object.hasOwn(CAUSES, state)
      ? new Refusal(CAUSES[state as keyof typeof CAUSES])
      : new Refusal('database-error', { state });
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
    timer = setTimeout(() => reject(new Refusal('commit-stalled', { seconds: PATIENCE_MS / SECOND_MS })), PATIENCE_MS);
  });
  await Promise.race([shared.work, late]).finally(() => clearTimeout(timer));
}
