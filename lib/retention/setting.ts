import { adoptAuditRetention } from '@/lib/audit/retention';
import { everyShard, inShard } from '@/lib/base/db/shards';
import { CommandError } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { READ_RETENTION } from '@/lib/engine/state/read-retention';
import { wakeLanes } from '@/lib/engine/state/wake';
import { isHistoryMoving } from '@/lib/upgrade/stage';
import { retentionAtStart, retentionText } from '@/policy/retention';
import { DAY_MS } from '@/policy/time';
import { UNUSED } from './expire';

const STORE = `
  insert into teslim.setting (name, value) values ('retention-ms', $1) on conflict (name) do update set value = excluded.value`;

const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.retention'))`;

const READ_OLDEST = `
  select 1000 * date_part('epoch', least(
    (select finished_at from teslim.finished_delivery where ${inShard('$1')} order by finished_at limit 1),
    (select created_at from teslim.message m where ${inShard('$1')} and ${UNUSED} order by created_at limit 1)
  )) as at`;

const READ_LAST_PASS = `select max(value::float8) * ${DAY_MS} as at from teslim.chore where name = 'tidied-on'`;

/** As of the retention's last pass, since data also ages while nothing runs. */
async function readKeptMs({ db, clock }: Context): Promise<number> {
  const [pass] = await db.sql<{ at: number | null }>(READ_LAST_PASS);
  const rows = await everyShard(db, (appIds) => db.sql<{ at: number | null }>(READ_OLDEST, [appIds]));
  const oldest = rows.flat().flatMap(({ at }) => at ?? []);
  return oldest.length > 0 ? (pass?.at ?? clock.now()) - Math.min(...oldest) : 0;
}

const postponed = new WeakSet<Context>();

/** For a process that starts to serve: stores its TESLIM_RETENTION if that loses nothing, and refuses it otherwise. */
export async function adoptRetention(ctx: Context): Promise<void> {
  if (!postponed.has(ctx)) await adoptAuditRetention(ctx);
  // How much has been kept is known only once all of it has moved.
  if (await isHistoryMoving(ctx)) return void postponed.add(ctx);
  const askedMs = ctx.settings.retentionMs;
  const keptMs = (await ctx.db.sql(READ_RETENTION)).length > 0 ? 0 : await readKeptMs(ctx);
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(TAKE_TURN);
    const [stored] = await sql<{ ms: number }>(READ_RETENTION);
    const step = retentionAtStart({ askedMs, storedMs: stored?.ms ?? null, keptMs: stored ? 0 : keptMs });
    const keeps = stored ? retentionText(stored.ms) : `at least ${Math.floor(keptMs / DAY_MS)}d`;
    if (step.do === 'store') await sql(STORE, [String(step.ms)]);
    else if (step.do === 'refuse') {
      const asked = retentionText(askedMs ?? 0);
      throw new CommandError(
        'conflict',
        `TESLIM_RETENTION is ${asked}, and this installation keeps ${keeps}. Unset it, or shorten the retention for everyone with \`teslim admin set-retention ${asked}\`, which says what will go.`,
      );
    } else if (!stored) {
      ctx.log.warn(
        `This installation has kept ${keeps}. Nothing is deleted until TESLIM_RETENTION or \`teslim admin set-retention\` says for how long.`,
      );
    }
  });
}

/** For a process that started during an upgrade. It is too late to refuse, so it only says why nothing is deleted. */
export async function adoptPostponedRetention(ctx: Context): Promise<void> {
  if (!postponed.has(ctx)) return;
  await adoptRetention(ctx).catch((error: unknown) => {
    if (!(error instanceof CommandError)) throw error;
    ctx.log.error(error.message);
  });
  postponed.delete(ctx);
}

export async function storeRetention(ctx: Context, ms: number): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(TAKE_TURN);
    await sql(STORE, [String(ms)]);
    // A pause that outlasts the retention becomes a disable, and each paused lane has a timer for that.
    const paused = await sql<EndpointKey>(
      `select app_id as "appId", endpoint_id as id from teslim.lane where state = 'paused'`,
    );
    await wakeLanes(sql, paused, null);
  });
}
