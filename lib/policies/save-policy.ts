import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { wakeLanesUnder } from '@/lib/engine/state/wake';
import { isPreset } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';
import { versionOf } from './version';

// An unchanged document keeps its `updated_at`, from which the ages of deliveries are reckoned: a deploy that puts its
// policies each time must not keep restarting them. A row that this statement inserted has no `xmax`.
const SAVE = `
  insert into teslim.policy as p (name, document, created_at, updated_at) values ($1, $2::text::json, $3, $3)
  on conflict (name) do update set document = excluded.document, updated_at = $3
    where p.document::jsonb <> excluded.document::jsonb
  returning xmax = 0 as created`;

const CREATE = `
  insert into teslim.policy (name, document, created_at, updated_at) values ($1, $2::text::json, $3, $3)
  on conflict (name) do nothing returning name`;

const LOCK = 'select document from teslim.policy where name = $1 for no key update';

/** A policy that has this very document already passes, so a save whose answer was lost can be repeated. */
async function requireVersion(sql: Sql, name: string, document: PolicyDocument, expected: string): Promise<void> {
  const [stored] = await sql<{ document: PolicyDocument }>(LOCK, [name]);
  if (!stored) throw new Refusal('policy-deleted', { name });
  if ([expected, versionOf(document)].includes(versionOf(stored.document))) return;
  throw new Refusal(expected === 'none' ? 'policy-exists' : 'policy-changed', { name });
}

/** With `ifVersion`, it replaces only that version, or with `none` only creates. */
export async function savePolicy(
  ctx: Context,
  name: string,
  document: PolicyDocument,
  ifVersion?: string,
): Promise<{ created: boolean }> {
  if (isPreset(name)) throw new Refusal('preset-read-only', { name });
  const row = [name, JSON.stringify(document), new Date(ctx.clock.now())];
  return ctx.db.sqlTransaction(async (sql) => {
    const [stored] = await sql<{ document: PolicyDocument }>(LOCK, [name]);
    const parts = Object.keys({ ...stored?.document, ...document });
    const after = {
      ...Object.fromEntries(parts.map((part) => [part, null])),
      ...(JSON.parse(JSON.stringify(document)) as object),
    };
    noteAudit(ctx, {
      changes: changesBetween(stored?.document ?? null, after, parts),
      created: stored ? undefined : true,
    });
    if (ifVersion === 'none' && (await sql(CREATE, row)).length > 0) return { created: true };
    if (ifVersion) await requireVersion(sql, name, document, ifVersion);
    const [saved] = await sql<{ created: boolean }>(SAVE, row);
    if (saved?.created === false) await wakeLanesUnder(sql, { policy: name });
    return saved ?? { created: false };
  });
}
