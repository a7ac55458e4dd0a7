import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { perContext } from '@/lib/base/per-context';
import { keyIdOf } from '@/lib/base/secrets/vault';
import type { Context } from '@/lib/context';
import { SECOND_MS } from '@/policy/time';
import { lookForWorkers } from './workers';

export type Process = { command: string; host: string; pid: number; seenAt: Date };

const REPORT_MS = 10 * SECOND_MS;
const ALIVE_SINCE = `now() - interval '${3 * REPORT_MS} ms'`;

const REPORT = `
  with gone as (
    delete from teslim.process where id in (
      select id from teslim.process where id <> $1 and seen_at < ${ALIVE_SINCE} for update skip locked)
  )
  insert into teslim.process (id, command, host, pid, key_id) values ($1, $2, $3, $4, $5)
  on conflict (id) do update set seen_at = now()`;

const identity = perContext(() => ({ id: randomUUID(), command: 'teslim' }));

/** Says that this process lives, and which key it has. */
export async function reportProcess(ctx: Context): Promise<void> {
  const { id, command } = identity(ctx);
  await ctx.db.sql(REPORT, [id, command, hostname(), process.pid, keyIdOf(ctx.settings.secret)]);
}

/** Reports now and every few seconds, and looks whether a worker runs. Returns the function that signs off. */
export async function keepReporting(ctx: Context, command: string): Promise<() => Promise<void>> {
  const own = Object.assign(identity(ctx), { command });
  await reportProcess(ctx);
  const note = (err: unknown): void => ctx.log.debug({ err }, 'Could not report this process');
  let reporting: Promise<void> | null = null;
  const timer = setInterval(() => {
    reporting ??= reportProcess(ctx)
      .then(() => lookForWorkers(ctx))
      .catch(note)
      .finally(() => (reporting = null));
  }, REPORT_MS);
  return async () => {
    clearInterval(timer);
    await reporting;
    await ctx.db.sql('delete from teslim.process where id = $1', [own.id]).catch(note);
  };
}

/** The running processes whose TESLIM_SECRET is not this one's. */
export function findProcessesWithOtherKey(ctx: Context): Promise<Process[]> {
  return ctx.db.sql<Process>(
    `select command, host, pid, seen_at as "seenAt" from teslim.process
     where key_id <> $1 and seen_at >= ${ALIVE_SINCE} order by host, pid`,
    [keyIdOf(ctx.settings.secret)],
  );
}
