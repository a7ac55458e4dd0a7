import type { Sql } from '@/lib/base/db/database';
import { CommandError } from '@/lib/base/errors';
import { firstIdAt } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { DEFAULT_AUDIT_RETENTION_MS } from '@/policy/audit';
import { retentionAtStart, retentionText } from '@/policy/retention';
import { noteAudit } from './trail';

const BATCH = 5000;
const COUNTED = 1_000_000;

const TAKE_TURN = `select from pg_advisory_xact_lock(hashtext('teslim.audit-retention'))`;
const READ = `select value::float8 as ms from teslim.setting where name = 'audit-retention-ms'`;
const STORE = `
  insert into teslim.setting (name, value) values ('audit-retention-ms', $1) on conflict (name) do update set value = excluded.value`;

// Whoever shortens the retention to be rid of entries cannot be rid of the one that says so.
const expiredSql = (limit: number): string => `
  select id from teslim.audit_entry where id < $1 and action <> 'audit-retention.updated' order by id limit ${limit}`;

const COUNT = `select count(*)::int from (${expiredSql(COUNTED)}) as old`;
const DELETE = `delete from teslim.audit_entry where id = any(array(${expiredSql(BATCH)} for update skip locked)) returning true`;

async function readStored(sql: Sql): Promise<number | null> {
  return (await sql<{ ms: number }>(READ))[0]?.ms ?? null;
}

export async function readAuditRetention(sql: Sql): Promise<number> {
  return (await readStored(sql)) ?? DEFAULT_AUDIT_RETENTION_MS;
}

/** For a process that starts to serve: stores its TESLIM_AUDIT_RETENTION if that loses nothing, and refuses it otherwise. */
export async function adoptAuditRetention(ctx: Context): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(TAKE_TURN);
    const storedMs = await readStored(sql);
    const askedMs = ctx.settings.auditRetentionMs ?? storedMs ?? DEFAULT_AUDIT_RETENTION_MS;
    const step = retentionAtStart({ askedMs, storedMs, keptMs: 0 });
    if (step.do === 'store') await sql(STORE, [String(step.ms)]);
    if (step.do !== 'refuse') return;
    const asked = retentionText(askedMs);
    throw new CommandError(
      'conflict',
      `TESLIM_AUDIT_RETENTION is ${asked}, and this installation keeps ${retentionText(storedMs ?? 0)}. Unset it, or shorten the retention for everyone with \`teslim admin set-audit-retention ${asked}\`, which says what will go.`,
    );
  });
}

export async function storeAuditRetention(ctx: Context, ms: number): Promise<void> {
  await ctx.db.sqlTransaction(async (sql) => {
    await sql(TAKE_TURN);
    noteAudit(ctx, {
      changes: { retention: { from: retentionText(await readAuditRetention(sql)), to: retentionText(ms) } },
    });
    await sql(STORE, [String(ms)]);
  });
}

/** What a retention of `ms` would delete now. Unless `exact`, there are more. */
export async function countExpiringEntries(ctx: Context, ms: number): Promise<{ entries: number; exact: boolean }> {
  const [{ count = 0 } = {}] = await ctx.db.sql<{ count: number }>(COUNT, [firstIdAt('aud', ctx.clock.now() - ms)]);
  return { entries: count, exact: count < COUNTED };
}

/** True when none is left. */
export async function expireSomeEntries({ db, clock }: Context): Promise<boolean> {
  const cutoff = clock.now() - (await readAuditRetention(db.sql));
  return (await db.sql(DELETE, [firstIdAt('aud', cutoff)])).length < BATCH;
}
